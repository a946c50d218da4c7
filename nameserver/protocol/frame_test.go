package protocol_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

func frame(encoding protocol.Encoding, header string) []byte {
	prefix := binary.BigEndian.AppendUint32(nil, uint32(4+len(header)))
	return append(binary.BigEndian.AppendUint32(prefix, uint32(encoding)<<24|uint32(len(header))), header...)
}

func unhex(text string) string {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return string(data)
}

func read(data []byte) (*protocol.Command, error) { return protocol.Read(bytes.NewReader(data), 1<<20) }

// One lookup, as Java writes it in each encoding.
var (
	jsonLookup   = `{"code":105,"extFields":{"topic":"T"},"flag":0,"language":"JAVA","opaque":7,"serializeTypeCurrentRPC":"JSON","version":479}`
	binaryLookup = unhex("0069 00 01df 00000007 00000000 00000000 0000000c 0005 746f706963 00000001 54")
)

var _ = Describe("A frame", func() {
	DescribeTable("is read and written as Java does it", func(encoding protocol.Encoding, header string) {
		lookup := &protocol.Command{Encoding: encoding, Code: protocol.GetRoute, Version: 479, Opaque: 7}
		lookup.Fields.Set("topic", "T")
		Expect(read(frame(encoding, header))).To(Equal(lookup))
		Expect(lookup.Append(nil)).To(Equal(frame(encoding, header)))
	},
		Entry("with a JSON header", protocol.JSON, jsonLookup),
		Entry("with a binary header", protocol.Binary, binaryLookup),
	)

	It("may come from a language that we do not know, with a newline behind its header", func() {
		Expect(read(frame(protocol.JSON, `{"code":106,"language":"COBOL","opaque":-5,"new":[{}]}`+"\n"))).To(And(
			HaveField("Code", protocol.GetClusterInfo), HaveField("Opaque", int32(-5)), HaveField("Language", BeEquivalentTo(7))))
	})

	DescribeTable("is refused, with the cause", func(data []byte, cause string) {
		Expect(read(data)).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("an unknown encoding", frame(2, "{}"), "unknown header encoding 2"),
		Entry("a header beyond the frame", []byte(unhex("00000004 00000001")), "does not fit"),
		Entry("over the limit", []byte(unhex("7fffffff 00000002")), "over the limit"),
		Entry("cut short", frame(protocol.JSON, jsonLookup)[:8], io.ErrUnexpectedEOF.Error()),
		Entry("a header that is no JSON", frame(protocol.JSON, "hello"), "bad header"),
		Entry("a binary string beyond the header", frame(protocol.Binary, binaryLookup[:len(binaryLookup)-1]), "runs past"),
		Entry("endless fields", frame(protocol.JSON, `{"extFields":{`+strings.Repeat("a:b,", 1000)+"}}"), "more than 256 fields"),
	)

	It("is cloned without sharing its bytes", func() {
		data := (&protocol.Command{Fields: protocol.Fields{{Key: []byte("k"), Value: []byte("v")}}, Body: []byte("body")}).Append(nil)
		var command protocol.Command
		Expect(command.Decode(data)).To(Succeed())
		clone := command.Clone()
		clear(data)
		Expect(clone.Fields.Get("k") + string(clone.Body)).To(Equal("vbody"))
	})
})

// expectStable checks that whatever can be read can be written, and reads the same again.
func expectStable(t *testing.T, data []byte) {
	command, err := read(data)
	if err != nil {
		return
	}
	written := command.Append(nil)
	again, err := read(written)
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Append(nil)).To(Equal(written))
	g.Expect(again).To(And(HaveField("Code", command.Code), HaveField("Opaque", command.Opaque), HaveField("Remark", command.Remark)))
}

func FuzzFrame(f *testing.F) {
	f.Add(frame(protocol.JSON, jsonLookup))
	f.Add((&protocol.Command{Encoding: protocol.Binary, Remark: "r", Body: []byte("body")}).Append(nil))
	f.Fuzz(expectStable)
}

func FuzzJSONHeader(f *testing.F) {
	f.Add(jsonLookup)
	f.Add(`{code:'1',remark:"\u4e2d\n",extFields:{a:1,b:null},x:[{}]}`)
	f.Fuzz(func(t *testing.T, header string) { expectStable(t, frame(protocol.JSON, header)) })
}

func FuzzBinaryHeader(f *testing.F) {
	f.Add(binaryLookup)
	f.Fuzz(func(t *testing.T, header string) { expectStable(t, frame(protocol.Binary, header)) })
}
