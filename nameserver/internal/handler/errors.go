package handler

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"namesrv.dev/operator/internal/config"
	"namesrv.dev/operator/nameserver/internal/controller"
	"namesrv.dev/operator/nameserver/internal/controller/rules"
	"namesrv.dev/operator/nameserver/internal/drain"
	"namesrv.dev/operator/nameserver/internal/kv"
	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/registration"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// maxPlainBodyBytes bounds the bodies that are no registration or import, which decode to many times their size.
const maxPlainBodyBytes = 256 << 10

var errBodyTooLarge = fmt.Errorf("only a registration or an import may have a body of over %d bytes", maxPlainBodyBytes)

// OutOfMemory is the reason for refusing what would not fit.
const OutOfMemory transport.Reason = "out_of_memory"

// limits names the errors that count as refusals.
var limits = map[error]transport.Reason{
	errBodyTooLarge:                  "body_too_large",
	registration.ErrInflatedTooLarge: "inflated_too_large",
	registration.ErrNameTooLong:      "name_too_long",
	laxjson.ErrTooDeep:               "nested_too_deep",
	membership.ErrTooManyBrokers:     "too_many_brokers",
	rules.ErrTooManyBrokers:          "too_many_brokers",
	controller.ErrStateTooLarge:      "too_many_brokers",
	route.ErrTooManyTopics:           "too_many_topics",
	memory.ErrFull:                   OutOfMemory,
	kv.ErrTooLarge:                   "kv_too_large",
}

// Refusals lists the reasons for which a handler refuses requests.
func Refusals() []transport.Reason {
	return append(slices.Compact(slices.Sorted(maps.Values(limits))), unauthorized, unauthorizedAuditOnly)
}

// fail makes the reply an error.
func (c call) fail(err error) {
	code := rules.CodeOf(err)
	if errors.Is(err, config.ErrForbidden) {
		code = protocol.NoPermission
	}
	if errors.Is(err, drain.ErrNoSuchBroker) || errors.Is(err, errNoOwnBroker) {
		code = protocol.QueryNotFound
	}
	for limit, reason := range limits {
		if errors.Is(err, limit) {
			c.conn.Refuse(reason, err)
		}
	}
	transport.Fail(c.reply, code, err.Error())
}
