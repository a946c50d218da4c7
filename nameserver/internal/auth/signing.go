package auth

import (
	"namesrv.dev/operator/nameserver/internal/auth/signature"
	"namesrv.dev/operator/nameserver/protocol"
)

// Signing is how a caller signs its requests. It is a metric label.
type Signing string

// The ways of signing.
const (
	Unsigned Signing = "none"
	Valid    Signing = "valid"
	// Invalid is for an access key that matches no account, or a wrong secret key.
	Invalid Signing = "invalid"
	// Unchecked is for any signature at a server with no accounts.
	Unchecked Signing = "unchecked"
)

// Signings lists them.
var Signings = []Signing{Unsigned, Valid, Invalid, Unchecked}

// SigningOf says how a request is signed, whether or not it has to be. As with Check, an access key that matches
// no account is not returned.
func (g *Guard) SigningOf(command *protocol.Command) (accessKey string, _ Signing) {
	switch accessKey = signature.AccessKey(command); {
	case accessKey == "":
		return "", Unsigned
	case g.accounts == nil:
		return accessKey, Unchecked
	}
	switch account, known := (*g.accounts.Get())[accessKey]; {
	case !known:
		return "", Invalid
	case !signature.Verify(command, account.SecretKey):
		return accessKey, Invalid
	}
	return accessKey, Valid
}
