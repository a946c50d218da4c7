package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// ErrLaterFormat marks a document that this release must neither read nor write over.
var ErrLaterFormat = errors.New("a later release wrote it")

// Decode reads a JSON object whose member "version" is at most version. It returns nil for an empty text.
// what names the document in errors.
func Decode[Document any](what, text string, version int) (*Document, error) {
	data := []byte(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")))
	if len(data) == 0 {
		return nil, nil
	}
	var head struct{ Version int }
	if json.Unmarshal(data, &head) == nil && head.Version > version {
		return nil, fmt.Errorf("%s has version %d, and this release reads %d: %w", what, head.Version, version, ErrLaterFormat)
	}
	document := new(Document)
	if err := json.Unmarshal(data, document); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", what, err)
	}
	return document, nil
}
