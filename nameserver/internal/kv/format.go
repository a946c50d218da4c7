package kv

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"unicode/utf8"
)

// namespaces is never changed once published: with and without copy what they touch.
type namespaces map[string]map[string]string

// javaFile is the layout of Java's kvConfig.json.
type javaFile struct {
	ConfigTable namespaces `json:"configTable"`
}

// decode is strict, because whatever it skipped would be lost at the next write.
func decode(text string) (namespaces, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if text == "" {
		return nil, nil
	}
	if !utf8.ValidString(text) {
		return nil, errors.New("it is not UTF-8")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	var file javaFile
	if err := decoder.Decode(&file); err != nil {
		return nil, err
	}
	if decoder.InputOffset() != int64(len(text)) {
		return nil, errors.New("there is text after the table")
	}
	return file.ConfigTable, nil
}

func (n namespaces) encode() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(javaFile{n}) // Maps of strings always encode.
	return text.String()
}

func (n namespaces) with(namespace, key, value string) namespaces {
	next := n.copyFor(namespace)
	next[namespace][key] = value
	return next
}

func (n namespaces) without(namespace, key string) namespaces {
	if _, ok := n[namespace][key]; !ok {
		return n
	}
	next := n.copyFor(namespace)
	delete(next[namespace], key)
	return next
}

func (n namespaces) equal(other namespaces) bool {
	return maps.EqualFunc(n, other, maps.Equal)
}

func (n namespaces) copyFor(namespace string) namespaces {
	next := namespaces{}
	maps.Copy(next, n)
	next[namespace] = map[string]string{}
	maps.Copy(next[namespace], n[namespace])
	return next
}

// asText gives a name with invalid UTF-8 the same spelling before and after a trip through the store.
func asText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}
