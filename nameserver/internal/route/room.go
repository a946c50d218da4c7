package route

import "slices"

// What a topic costs beside its name, and what its place on a group does. That is for one with a setting of its own:
// most share theirs, and cost a twentieth.
const (
	topicBytes = 100
	placeBytes = 400
)

// HasRoomFor reports whether the table would stay within a number of topics. Only the writer may call what is in this file.
func (t *Table) HasRoomFor(topics []Topic, limit int) bool {
	room := limit - len(t.topics.byName)
	if len(topics) <= room {
		return true
	}
	room = max(room, 0) // a full table still takes the topics that it has
	for _, topic := range topics {
		if t.topics.byName[string(topic.Name)] == nil {
			room--
		}
	}
	return room >= 0
}

// Growth returns about the most memory that it could take to put some topics on a group. It is 0 if the group has them all.
func (t *Table) Growth(name string, topics []Topic) (bytes int) {
	g, previous := t.groups[name], new(topic)
	var held *placement // neighbours are often alike
	for _, named := range topics {
		switch current := t.topics.after(previous, named.Name); {
		case current == nil:
			bytes += len(named.Name) + topicBytes + placeBytes
		case current.placement == held || g != nil && current.placement.shapeOn(g) != noShape:
			previous, held = current, current.placement
		default:
			previous, bytes = current, bytes+placeBytes
		}
	}
	return bytes
}

// KeepHeld drops from a list the topics that a group lacks.
func (t *Table) KeepHeld(name string, topics []Topic) []Topic {
	g := t.groups[name]
	return slices.DeleteFunc(topics, func(named Topic) bool {
		topic := t.topics.byName[string(named.Name)]
		return topic == nil || topic.placement.shapeOn(g) == noShape
	})
}
