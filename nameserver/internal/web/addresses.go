package web

import (
	"io"
	"net/http"
	"os"
	"strings"
	"unicode"
)

// addressList serves the file that it names, read afresh each time. Clients keep their list on any error.
type addressList string

func (file addressList) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Java peers with a unit name ask for nsaddr-UNIT.
	if list, _, _ := strings.Cut(r.PathValue("list"), "-"); list != "nsaddr" {
		http.NotFound(w, r)
		return
	}
	if file == "" {
		http.Error(w, "addressFile is not set", http.StatusNotFound)
		return
	}
	content, err := os.ReadFile(string(file))
	if err != nil {
		http.Error(w, "addressFile: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	// Java reads only the first line, and Go trims nothing.
	addresses := strings.FieldsFunc(string(content), func(r rune) bool { return r == ';' || r == '\uFEFF' || unicode.IsSpace(r) })
	if len(addresses) == 0 {
		http.Error(w, "addressFile is empty", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, strings.Join(addresses, ";")) // Fails only if the caller has gone.
}
