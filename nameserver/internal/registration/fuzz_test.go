package registration

import (
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

// fuzzBodies checks that a body that can be decoded is also recognised, and says the same both ways.
func fuzzBodies(f *testing.F, packed bool, encode func(*protocol.Registration) []byte) {
	for seed := range uint64(8) {
		source, err := open(encode(new(randomRegistration(rand.New(rand.NewPCG(seed, 0))))), protocol.CurrentVersion)
		NewWithT(f).Expect(err).NotTo(HaveOccurred())
		f.Add(source.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		source := Source{data: data, packed: packed, version: protocol.CurrentVersion, limits: limits}
		decoded, err := source.Decode(nil, func() {})
		if err != nil {
			return
		}
		g := NewWithT(t)
		g.Expect(decoded.Topics).To(HaveLen(decoded.Fingerprint.Count))
		if recognised, known := source.Recognise(decoded.Fingerprint); known {
			decoded.Topics, decoded.Undecoded = nil, true
			g.Expect(recognised).To(Equal(decoded))
		}
	})
}

func FuzzPlainBody(f *testing.F) { fuzzBodies(f, false, (*protocol.Registration).Encode) }

// FuzzCompressedBody starts behind zlib, whose checksum would stop nearly every mutation.
func FuzzCompressedBody(f *testing.F) {
	fuzzBodies(f, true, (*protocol.Registration).EncodeCompressed)
}
