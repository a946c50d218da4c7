package insight

import (
	"fmt"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/times"
	"namesrv.dev/operator/nameserver/internal/words"
)

// Silent says of each replica that gave no report why not.
func (rs Reports) Silent() (notes []string) {
	for _, r := range rs {
		if r.Problem != "" {
			notes = append(notes, fmt.Sprintf("%s could not be asked: %s.", r.Replica, r.Problem))
		}
	}
	return notes
}

// WatchedSince returns from when every replica that records callers has done so, or the zero time if none does.
func (rs Reports) WatchedSince() (since time.Time) {
	for _, r := range rs {
		if r.Coverage != nil {
			since = times.Later(since, r.Coverage.Since)
		}
	}
	return since
}

// Gaps says what the callers and their topics, from a time on, may lack.
func (rs Reports) Gaps(since time.Time) []string {
	notes := rs.Silent()
	for _, r := range rs {
		switch {
		case r.Problem != "":
		case r.Coverage == nil:
			notes = append(notes, r.Replica+" does not record callers: its maxCallers is 0.")
		case r.Withholding != "":
			notes = append(notes, fmt.Sprintf("%s cannot say which topics exist: it withholds routes %s.", r.Replica, r.Withholding))
		case r.Coverage.LostBefore.After(since):
			notes = append(notes, fmt.Sprintf("%s ran out of room, and lacks some callers or topics last heard up to %s. maxCallers sets the room.",
				r.Replica, words.Clock(r.Coverage.LostBefore)))
		}
	}
	if rs.HideTopics() {
		notes = append(notes, "Topics are not listed: enableAllTopicList is false.")
	}
	return notes
}

// HideTopics reports whether any replica refuses to list topics.
func (rs Reports) HideTopics() bool {
	return slices.ContainsFunc(rs, func(r Report) bool { return r.HidesTopics })
}
