// Package logging makes the logger of the name server and its sidecar.
package logging

import (
	"io"
	"log/slog"

	"github.com/go-logr/logr"
)

var levels = map[string]slog.Level{"error": slog.LevelError, "info": slog.LevelInfo, "debug": slog.LevelDebug}

// New returns a logger that writes one line for each entry, whatever its values hold.
// The format is text or json; the level is error, info or debug, which shows V(1) to V(4).
func New(out io.Writer, format, level string) logr.Logger {
	options := &slog.HandlerOptions{Level: levels[level], ReplaceAttr: nameDebugLevels}
	if format == "json" {
		return logr.FromSlogHandler(slog.NewJSONHandler(out, options))
	}
	return logr.FromSlogHandler(slog.NewTextHandler(out, options))
}

// nameDebugLevels keeps V(1) from showing as DEBUG+3.
func nameDebugLevels(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.LevelKey {
		if level, ok := attr.Value.Any().(slog.Level); ok && level < slog.LevelInfo {
			attr.Value = slog.AnyValue(slog.LevelDebug)
		}
	}
	return attr
}
