package auth

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"

	"namesrv.dev/operator/nameserver/internal/request"
)

type account struct {
	AccessKey string `yaml:"accessKey"`
	SecretKey string `yaml:"secretKey"`
	Role      role   `yaml:"role"`
}

// accounts are keyed by access key.
type accounts map[string]account

const expectedLayout = "expected `accounts:` with a list of accessKey, secretKey and role"

// The YAML library's messages quote the file, and so may quote a secret. Only their line number is passed on.
var yamlLine = regexp.MustCompile(`line \d+: `)

func parseAccounts(contents [][]byte) (*accounts, error) {
	var file struct {
		Accounts []account `yaml:"accounts"`
	}
	decoder := yaml.NewDecoder(bytes.NewReader(contents[0]))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New(yamlLine.FindString(err.Error()) + expectedLayout)
	}
	if file.Accounts == nil {
		return nil, errors.New(expectedLayout)
	}
	if more := (yaml.Node{}); decoder.Decode(&more) == nil && len(more.Content[0].Content) > 0 {
		return nil, errors.New("put all accounts in one YAML document, with no --- between them")
	}
	byKey := accounts{}
	for i, entry := range file.Accounts {
		if err := byKey.add(entry); err != nil {
			return nil, fmt.Errorf("account %d: %w", i+1, err)
		}
	}
	return &byKey, nil
}

func (a accounts) add(entry account) error {
	_, repeated := a[entry.AccessKey]
	switch {
	case entry.AccessKey == "" || entry.SecretKey == "":
		return errors.New("accessKey and secretKey are both required")
	case entry.Role.sender() == request.Nobody:
		return errors.New("role must be broker, admin or reader")
	case repeated:
		return errors.New("an earlier account has the same accessKey")
	}
	a[entry.AccessKey] = entry
	return nil
}
