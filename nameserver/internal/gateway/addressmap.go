package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"namesrv.dev/operator/internal/addrlist"
)

// AddressMap gives the outside addresses of brokers that are exposed by other means. Its keys are inside addresses, or NAME/ID.
type AddressMap map[string]string

var insideForm = regexp.MustCompile(`^\S+[:/]\d+$`)

// ParseAddressMap reads lines of INSIDE=OUTSIDE. A # starts a comment.
func ParseAddressMap(text []byte) (*AddressMap, error) {
	addresses := AddressMap{}
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n") {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) == "" {
			continue
		}
		if err := addresses.add(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return &addresses, nil
}

func (m AddressMap) add(line string) error {
	inside, rest, _ := strings.Cut(line, "=")
	inside = strings.TrimSpace(inside)
	outside, err := addrlist.Parse(rest)
	switch {
	case err != nil:
		return err
	case len(outside) != 1 || !insideForm.MatchString(inside):
		return errors.New("write HOST:PORT=HOST:PORT, or BROKERNAME/ID=HOST:PORT")
	case m[inside] != "":
		return fmt.Errorf("%q is mapped twice", inside)
	}
	m[inside] = outside[0]
	return nil
}

func (m *AddressMap) outside(l listing) string {
	if m == nil {
		return ""
	}
	return cmp.Or((*m)[l.address], (*m)[l.String()])
}
