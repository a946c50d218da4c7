package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/callers"
	"namesrv.dev/operator/nameserver/internal/drain"
	"namesrv.dev/operator/nameserver/internal/insight"
	"namesrv.dev/operator/nameserver/internal/times"
	"namesrv.dev/operator/nameserver/internal/words"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	lookInterval = 500 * time.Millisecond
	// inFlightTime lets the sends finish that began on the old route.
	inFlightTime = time.Second
)

// drainOutcome is what the drain commands give scripts.
type drainOutcome struct {
	Broker  string             `json:"broker"`
	Drain   *drain.Drain       `json:"drain"`
	Moved   int                `json:"moved"`
	Spared  []drain.Spared     `json:"spared,omitempty"`
	Holders []callers.Identity `json:"holders,omitempty"`
}

// drainWatch follows one drain.
type drainWatch struct {
	*session
	broker  string
	command *protocol.Command
	look    func(context.Context) (insight.Reports, error)
	// wait is the longest that clients are waited for, and patience the longest that other brokers' restarts are.
	wait, patience time.Duration

	progress insight.DrainProgress
	said     map[string]string // the last words on each subject
}

func (w *drainWatch) preview(ctx context.Context) error {
	reports, err := w.look(ctx)
	if err != nil {
		return err
	}
	if w.progress = reports.Progress(); !w.progress.IsRegistered {
		return fmt.Errorf("broker %q: %w", w.broker, client.ErrNotFound)
	}
	lines := append(table{{"A drain of " + w.broker + " would do this. Nothing has been changed."}}, w.topicsTable()...)
	if awaited := w.awaited(); awaited != "" {
		lines.add("It would wait for " + awaited + ".")
	}
	return w.print(w.outcome(), lines)
}

// await returns once no producer can hold a writable route: because every replica says so, or because all such routes have expired.
func (w *drainWatch) await(ctx context.Context) error {
	began := time.Now()
	for expiry := began.Add(w.wait); time.Now().Before(expiry); times.Sleep(ctx, min(lookInterval, time.Until(expiry))) {
		if ctx.Err() != nil {
			return fmt.Errorf("%s stays drained, but may not be safe to stop yet: %w", w.broker, context.Cause(ctx))
		}
		isSafe := w.lookOnce(ctx, expiry)
		if len(w.progress.Ahead) > 0 && time.Since(began) < w.patience {
			w.say("wait", "Waiting for the restart of "+words.List(w.progress.Ahead)+", so that the spared topics can move there.")
			expiry = time.Now().Add(w.wait)
		} else if isSafe {
			if w.progress.WasUsed {
				times.Sleep(ctx, min(inFlightTime, time.Until(expiry)))
			}
			break
		} else if awaited := w.awaited(); awaited != "" {
			w.say("wait", "Waiting for "+awaited+".")
		}
	}
	switch {
	case len(w.progress.Lacking) > 0:
		return fmt.Errorf("%s is not safe to stop: %s did not apply the drain", w.broker, words.List(w.progress.Lacking))
	case w.progress.Drain == nil:
		return fmt.Errorf("no replica would say how far the drain of %s has come", w.broker)
	}
	verdict := fmt.Sprintf("%s is safe to stop, after %s", w.broker, words.Span(time.Since(began)))
	if spared := len(w.progress.Spared); spared > 0 {
		verdict += ", but for " + words.Count(spared, "spared topic")
	}
	w.progress.Holders = nil
	return w.print(w.outcome(), table{{verdict + "."}})
}

// lookOnce keeps the last progress if no replica answers.
func (w *drainWatch) lookOnce(ctx context.Context, expiry time.Time) (isSafe bool) {
	looking, cancel := context.WithDeadline(ctx, expiry)
	defer cancel()
	reports, err := w.look(looking)
	if time.Now().After(expiry) && w.progress.Drain != nil {
		return false
	}
	if err != nil {
		w.progress.Ahead, w.progress.Doubts = nil, []string{"an answer (" + oneLine(err) + ")"}
		return false
	}
	if w.progress = reports.Progress(); w.progress.Drain != nil {
		w.say("term", fmt.Sprintf("%s is drained %s.", w.broker, w.progress.Drain.Term()))
		w.sayTable("topics", w.topicsTable())
		if len(w.progress.Lacking) > 0 {
			for range w.Broadcast(looking, w.command) { //nolint:revive // the next look shows who took it
			}
		}
	}
	return w.progress.IsSafe()
}

func (w *drainWatch) awaited() string {
	var parts, holders []string
	for _, id := range w.progress.Holders {
		holders = append(holders, id.String())
	}
	if len(holders) > 0 {
		parts = append(parts, words.Count(len(holders), "caller")+" that may hold a writable route: "+words.List(holders))
	}
	return strings.Join(append(parts, w.progress.Doubts...), "; and for ")
}

func (w *drainWatch) topicsTable() table {
	lines := table{{"Producers are steered away from " + words.Count(w.progress.Moved, "topic") + "."}}
	if len(w.progress.Spared) > 0 {
		lines.add("SPARED TOPIC", "WHY")
	}
	for _, spared := range w.progress.Spared {
		lines.add(spared.Topic, drain.Explain(spared.Why))
	}
	return lines
}

func (w *drainWatch) outcome() drainOutcome {
	return drainOutcome{w.broker, w.progress.Drain, w.progress.Moved, w.progress.Spared, w.progress.Holders}
}

func (w *drainWatch) say(subject, line string) { w.sayTable(subject, table{{line}}) }

// sayTable shows people what has changed. With -o json, only the outcome is printed.
func (w *drainWatch) sayTable(subject string, lines table) {
	if w.said == nil {
		w.said = map[string]string{}
	}
	if text := fmt.Sprint(lines); !w.json && w.said[subject] != text {
		w.said[subject] = text
		_ = w.print(nil, lines) // the outcome's own print reports a broken pipe
	}
}
