package auth

import "namesrv.dev/operator/nameserver/internal/request"

type role string

const (
	broker role = "broker"
	admin  role = "admin"
	reader role = "reader"
)

func (r role) sender() request.Senders {
	switch r {
	case broker:
		return request.Brokers
	case admin:
		return request.Admins
	case reader:
		return request.Readers
	}
	return request.Nobody
}

// roleAmong names a role that would do, for an error.
func roleAmong(senders request.Senders) role {
	for _, r := range []role{broker, admin} {
		if senders.Include(r.sender()) {
			return r
		}
	}
	return reader
}
