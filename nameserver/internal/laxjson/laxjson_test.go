package laxjson

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func readMembers(document string) (map[string]string, error) {
	r, members := NewReader([]byte(document), DefaultDepth), map[string]string{}
	for key := range r.Object() {
		if string(key) != "skipped" {
			members[string(key)] = r.Text()
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	return members, nil
}

var _ = DescribeTable("Reading what fastjson reads",
	func(document string, want map[string]string) { Expect(readMembers(document)).To(Equal(want)) },
	Entry("bare keys", `{0:"a",name:"b"}`, map[string]string{"0": "a", "name": "b"}),
	Entry("single quotes", `{'k':'say "it"'}`, map[string]string{"k": `say "it"`}),
	Entry("stray commas and white space", "{,\"k\" :\t1,,}\r\n", map[string]string{"k": "1"}),
	Entry("null as absence", `{"k":null}`, map[string]string{}),
	Entry("escapes", `{"k":"\/\n\u4e2d\ud83d\ude00\'"}`, map[string]string{"k": "/\n中😀'"}),
	Entry("half a surrogate pair", `{"k":"\ud83d\u0041"}`, map[string]string{"k": "\ufffdA"}),
	Entry("invalid UTF-8", "{\"k\":\"a\xffb\"}", map[string]string{"k": "a\ufffdb"}),
	Entry("a value that no one asks for", `{"skipped":{"$ref":["}",{1:null}]},"k":"v"}`, map[string]string{"k": "v"}),
)

var _ = DescribeTable("Refusing a broken document, with the place and the cause",
	func(document, cause string) {
		Expect(readMembers(document)).Error().To(MatchError(ContainSubstring(cause)))
	},
	Entry("nothing", ``, `at byte 0: expected '{', found the end`),
	Entry("an array", `[]`, `expected '{', found '['`),
	Entry("no colon", `{"k" 1}`, `at byte 5: expected ':'`),
	Entry("no value", `{"k":}`, `expected a value`),
	Entry("an open string", `{"k":"v`, `expected a closing quote`),
	Entry("an open object", `{"k":1`, `expected '}'`),
	Entry("an unknown escape", `{"k":"\q"}`, `unknown escape`),
	Entry("a second document", `{}{}`, `expected the end`),
	Entry("a million brackets", `{"skipped":`+strings.Repeat("[", 1e6), ErrTooDeep.Error()),
)

var _ = DescribeTable("Reading a 32-bit number",
	func(text string, want int, fits bool) {
		r := NewReader([]byte(text), DefaultDepth)
		Expect(r.Int32()).To(BeEquivalentTo(want))
		Expect(r.End() == nil).To(Equal(fits))
	},
	Entry("a digit", `7`, 7, true),
	Entry("in quotes", `"-2147483648"`, -2147483648, true),
	Entry("too large", `2147483648`, 0, false),
	Entry("a fraction", `1.5`, 0, false),
	Entry("a letter", `x`, 0, false),
)

// FuzzReader holds the reader to encoding/json, wherever that accepts the input.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"b":null}],"c":"\u00e9"}`, `"\ud83d\ude00"`, `{0:'x',}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		g, r := NewWithT(t), NewReader(data, len(data))
		if r.Raw(); json.Valid(data) {
			g.Expect(r.End()).To(Succeed())
		}
		var want *string
		if json.Unmarshal(data, &want) == nil && want != nil && utf8.Valid(data) {
			g.Expect(NewReader(data, 0).Text()).To(Equal(*want))
		}
		var written string
		g.Expect(json.Unmarshal(AppendString(nil, string(data)), &written)).To(Succeed())
		g.Expect(written).To(Equal(string([]rune(string(data)))))
	})
}
