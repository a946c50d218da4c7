package protocol

import (
	"fmt"

	"namesrv.dev/operator/nameserver/internal/laxjson"
)

// maxFields keeps a header of tiny fields from costing many times its size in memory.
const maxFields = 256

var errTooManyFields = fmt.Errorf("more than %d fields", maxFields)

func (c *Command) decodeJSONHeader(header []byte) error {
	r := laxjson.NewReader(header, laxjson.DefaultDepth)
	for key := range r.Object() {
		switch string(key) {
		case "code":
			c.Code = Code(r.Int32())
		case "language":
			c.Language = languageNamed(r.Bytes())
		case "version":
			c.Version = Version(r.Int32())
		case "opaque":
			c.Opaque = r.Int32()
		case "flag":
			c.Flag = Flag(r.Int32())
		case "remark":
			c.Remark = r.Text()
		case "extFields":
			c.decodeJSONFields(r)
		}
	}
	return r.End()
}

func (c *Command) decodeJSONFields(r *laxjson.Reader) {
	for key := range r.Object() {
		if len(c.Fields) == maxFields {
			r.Fail(errTooManyFields)
		}
		c.Fields = append(c.Fields, Field{key, r.Bytes()})
	}
}

func (c *Command) appendJSONHeader(dst []byte) []byte {
	dst = laxjson.AppendInt(dst, `{"code":`, int32(c.Code))
	if len(c.Fields) > 0 {
		dst = append(dst, `,"extFields":{`...)
		for _, field := range c.Fields {
			dst = append(laxjson.AppendString(dst, string(field.Key)), ':')
			dst = append(laxjson.AppendString(dst, string(field.Value)), ',')
		}
		dst = laxjson.Close(dst, '}')
	}
	dst = laxjson.AppendInt(dst, `,"flag":`, int32(c.Flag))
	dst = append(append(dst, `,"language":"`...), c.Language.String()...)
	dst = laxjson.AppendInt(dst, `","opaque":`, c.Opaque)
	if c.Remark != "" {
		dst = laxjson.AppendString(append(dst, `,"remark":`...), c.Remark)
	}
	dst = laxjson.AppendInt(dst, `,"serializeTypeCurrentRPC":"JSON","version":`, int32(c.Version))
	return append(dst, '}')
}
