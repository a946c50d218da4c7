package route

import (
	"fmt"
	"testing"
)

// atBothSizes runs a benchmark on the standard fleet, and on ten times as many clusters.
func atBothSizes(b *testing.B, run func(b *testing.B, table *Table, last *Registration)) {
	for _, clusters := range []int{4, 40} {
		b.Run(fmt.Sprint(clusters*8, "-brokers"), func(b *testing.B) {
			table := newFixture().Table
			table.options.MaxBrokers, table.options.MaxTopics = 1000, 1_000_000
			var last *Registration
			for cluster := range clusters {
				var topics []string
				for topic := range 10_000 {
					topics = append(topics, fmt.Sprint("cluster-", cluster, "-topic-", topic))
				}
				for broker := range 8 {
					name := fmt.Sprint("broker-", cluster, "-", broker)
					last = registration(name, 0, name+":10911", topics...)
					if _, err := table.Register(last); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportAllocs()
			run(b, table, last)
		})
	}
}

func BenchmarkLookup(b *testing.B) {
	atBothSizes(b, func(b *testing.B, table *Table, last *Registration) {
		var body []byte
		for i := 0; b.Loop(); i++ {
			body, _ = table.AppendRoute(body[:0], &Query{Topic: last.Topics[i%len(last.Topics)].Name})
		}
	})
}

func BenchmarkChangedRegistration(b *testing.B) {
	atBothSizes(b, func(b *testing.B, table *Table, last *Registration) {
		for b.Loop() {
			last.Version.Counter++
			last.Fingerprint.Hash++
			if _, err := table.Register(last); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkLeaveAndReturn(b *testing.B) {
	atBothSizes(b, func(b *testing.B, table *Table, last *Registration) {
		for b.Loop() {
			table.Unregister(last.Conn, last.Name, last.Addr)
			if _, err := table.Register(last); err != nil {
				b.Fatal(err)
			}
		}
	})
}
