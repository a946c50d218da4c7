package differential_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

// describe writes a command as text in which only the order of lists and maps is lost. Quotes,
// escapes and white space all count, since the Go client depends on them.
func describe(command *protocol.Command) string {
	var fields []string
	for _, field := range command.Fields {
		fields = append(fields, fmt.Sprintf("%s=%q", field.Key, field.Value))
	}
	slices.Sort(fields)
	parts := append([]string{fmt.Sprint("code ", command.Code)}, fields...)
	if command.Remark != "" {
		parts = append(parts, fmt.Sprintf("remark %q", command.Remark))
	}
	if strings.HasPrefix(string(command.Body), "{") {
		parts = append(parts, sortJSON(string(command.Body)))
	} else if len(command.Body) > 0 {
		parts = append(parts, fmt.Sprintf("%.200q", command.Body))
	}
	return strings.Join(parts, " ")
}

// tokens splits JSON into brackets, commas, and the text between them.
func tokens(text string) (tokens []string) {
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && strings.IndexByte("{}[],", c) >= 0:
			tokens, start = append(tokens, text[start:i], text[i:i+1]), i+1
		}
	}
	return append(tokens, text[start:])
}

// sortJSON sorts the members of every object and array. It shares no code with the server's reader,
// so that one mistake cannot hide in both.
func sortJSON(text string) string {
	stack := [][]string{{""}} // the members, so far, of each container that is open
	extend := func(text string) {
		members := stack[len(stack)-1]
		members[len(members)-1] += text
	}
	for _, token := range tokens(text) {
		top := len(stack) - 1
		switch {
		case token == "{" || token == "[":
			extend(token)
			stack = append(stack, []string{""})
		case token == ",":
			stack[top] = append(stack[top], "")
		case (token == "}" || token == "]") && top > 0:
			members := stack[top]
			slices.Sort(members)
			stack = stack[:top]
			extend(strings.Join(members, ",") + token)
		default:
			extend(token)
		}
	}
	return strings.Join(slices.Concat(stack...), ",")
}

var _ = DescribeTable("The comparison of bodies",
	func(a, b string, alike bool) {
		same := sortJSON(a) == sortJSON(b)
		Expect(same).To(Equal(alike))
	},
	Entry("ignores order", `{"a":[1,{2:"x",1:"y"}],"b":"],"}`, `{"b":"],","a":[{1:"y",2:"x"},1]}`, true),
	Entry("sees the quoting of keys", `{0:"a"}`, `{"0":"a"}`, false),
	Entry("sees escapes", `["/"]`, `["\/"]`, false),
	Entry("sees white space", `{0:"a",1:"b"}`, `{0:"a", 1:"b"}`, false),
	Entry("sees which key has which value", `{0:"a",1:"b"}`, `{0:"b",1:"a"}`, false),
	Entry("sees a repeat", `["a"]`, `["a","a"]`, false),
)
