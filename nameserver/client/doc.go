// Package client talks to RocketMQ name servers, this project's and Java's alike.
//
// A [Client] follows a list of name servers and makes the admin calls. On top of it, a [Registrar]
// is the broker's side of routing and a [Resolver] the producer's and consumer's.
// A [Conn] is one connection, for those who build their own requests.
package client
