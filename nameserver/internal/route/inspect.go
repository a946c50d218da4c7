package route

// Has reports whether a topic has a route.
func (t *Table) Has(topic string) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.topics.byName[topic] != nil
}

// SettingsOf returns a topic's setting on each group that holds it.
func (t *Table) SettingsOf(name string) map[string]Setting {
	t.mu.RLock()
	defer t.mu.RUnlock()
	settings := map[string]Setting{}
	if topic := t.topics.byName[name]; topic != nil {
		for _, e := range topic.placement.entries {
			settings[e.group.name] = e.shape.Value().Setting
		}
	}
	return settings
}

// TopicsOfGroup returns the names of a group's topics, in no order.
func (t *Table) TopicsOfGroup(name string) []string {
	return ofEachTopic(t, name, func(topic *topic) string { return topic.name })
}

// TopicHashes returns the xxhash of each of those names.
func (t *Table) TopicHashes(group string) []uint64 {
	return ofEachTopic(t, group, func(topic *topic) uint64 { return topic.hash })
}

func ofEachTopic[Part string | uint64](t *Table, group string, part func(*topic) Part) []Part {
	t.mu.RLock()
	defer t.mu.RUnlock()
	g := t.groups[group]
	if g == nil {
		return nil
	}
	parts := make([]Part, len(g.topics))
	for i, id := range g.topics {
		parts[i] = part(t.topics.byID[id])
	}
	return parts
}
