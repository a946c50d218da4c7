package laxjson

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// plain marks the bytes that stand for themselves in any string; word, those of a bare word.
var plain, word = func() (plain, word [256]bool) {
	for c := byte(' '); c < utf8.RuneSelf; c++ {
		plain[c] = c != '"' && c != '\'' && c != '\\'
		word[c] = plain[c] && !strings.ContainsRune(" ,:{}[]", rune(c))
	}
	return plain, word
}()

// span returns the position of the first byte from pos on that is not in the class.
func span[Text string | []byte](data Text, pos int, class *[256]bool) int {
	for pos < len(data) && class[data[pos]] {
		pos++
	}
	return pos
}

// Bytes is Text without the copy: the result may share memory with the input.
// It is always valid UTF-8.
func (r *Reader) Bytes() []byte {
	quote, start := r.peek(), r.pos
	if quote != '"' && quote != '\'' {
		end := span(r.data, start, &word)
		if end == start {
			r.unexpected("a value")
			return nil
		}
		r.pos = end
		return r.data[start:end:end]
	}
	start++
	end := span(r.data, start, &plain)
	if end < len(r.data) && r.data[end] == quote {
		r.pos = end + 1
		return r.data[start:end:end]
	}
	r.pos = start
	return r.unescape(quote)
}

func (r *Reader) unescape(quote byte) []byte {
	var text []byte
	for r.pos < len(r.data) {
		c := r.data[r.pos]
		r.pos++
		switch c {
		case quote:
			return ValidUTF8(text)
		case '\\':
			text = utf8.AppendRune(text, r.escaped())
		default:
			text = append(text, c)
		}
	}
	r.unexpected("a closing quote")
	return nil
}

// escaped reads what follows a backslash.
func (r *Reader) escaped() rune {
	const letters, meanings = `"'\/bfnrt`, "\"'\\/\b\f\n\r\t"
	if r.pos < len(r.data) {
		if i := strings.IndexByte(letters, r.data[r.pos]); i >= 0 {
			r.pos++
			return rune(meanings[i])
		}
	}
	first, ok := codeUnit(r.data[r.pos:])
	if !ok {
		r.Fail(errors.New("unknown escape in a string"))
		return 0
	}
	r.pos += len("u0000")
	if rest, isEscape := bytes.CutPrefix(r.data[r.pos:], []byte(`\`)); isEscape {
		second, _ := codeUnit(rest)
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			r.pos += len(`\u0000`)
			return pair
		}
	}
	return first
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < len("u0000") || text[0] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[1:5]), 16, 16)
	return rune(unit), err == nil
}

// ValidUTF8 replaces broken sequences, as Java does when it makes a string. Valid text is not copied.
func ValidUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return bytes.ToValidUTF8(text, []byte(string(utf8.RuneError)))
}

// AppendString appends text in quotes. It escapes only what JSON requires, because the Go
// client decodes no escapes in addresses.
func AppendString(dst []byte, text string) []byte {
	const hex = "0123456789abcdef"
	simple := span(text, 0, &plain)
	dst = append(append(dst, '"'), text[:simple]...)
	for _, c := range text[simple:] {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', byte(c))
		case c == '\n':
			dst = append(dst, '\\', 'n')
		case c == '\t':
			dst = append(dst, '\\', 't')
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		default:
			dst = utf8.AppendRune(dst, c)
		}
	}
	return append(dst, '"')
}

// AppendStrings appends an array of strings.
func AppendStrings(dst []byte, texts []string) []byte {
	dst = append(dst, '[')
	for _, text := range texts {
		dst = append(AppendString(dst, text), ',')
	}
	return Close(dst, ']')
}

// AppendInt appends the literal text that leads up to a number, and the number.
func AppendInt[N int | int32 | int64](dst []byte, lead string, n N) []byte {
	return strconv.AppendInt(append(dst, lead...), int64(n), 10)
}

// Close ends an array or object whose members were each written with a comma behind them.
func Close(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, bracket)
}
