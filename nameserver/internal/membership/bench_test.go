package membership

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"namesrv.dev/operator/nameserver/internal/route"
)

// atBothSizes runs a benchmark on the standard fleet, and on ten times as many clusters.
func atBothSizes(b *testing.B, run func(b *testing.B, table *fixture, last *Registration)) {
	for _, clusters := range []int{4, 40} {
		b.Run(fmt.Sprint(clusters*8, "-brokers"), func(b *testing.B) {
			table := newLone()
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
					last.Lease = time.Hour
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
	atBothSizes(b, func(b *testing.B, table *fixture, last *Registration) {
		var body []byte
		for i := 0; b.Loop(); i++ {
			body, _ = table.AppendRoute(body[:0], &route.Query{Topic: last.Topics[i%len(last.Topics)].Name})
		}
	})
}

func BenchmarkChangedRegistration(b *testing.B) {
	atBothSizes(b, func(b *testing.B, table *fixture, last *Registration) {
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
	atBothSizes(b, func(b *testing.B, table *fixture, last *Registration) {
		for b.Loop() {
			table.Unregister(last.Conn, last.Name, last.Addr)
			table.heard().left = nil
			if _, err := table.Register(last); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkChurn reports the heap that is left once brokers with ever new names have come and gone.
func BenchmarkChurn(b *testing.B) {
	atBothSizes(b, func(b *testing.B, table *fixture, last *Registration) {
		const together, betweenSweeps = 16, 100
		before, visitors := liveHeap(), 0
		name := func(visitor int) string { return fmt.Sprint("visitor-", visitor) }
		leave := func(visitor int) { table.Disconnect(registration("", 0, name(visitor)).Conn.ID) }
		for ; b.Loop(); visitors++ {
			topics := make([]string, 500)
			for i := range topics {
				topics[i] = fmt.Sprint("visit-", visitors, "-", i)
			}
			if _, err := table.Register(registration(name(visitors), 0, name(visitors), topics...)); err != nil {
				b.Fatal(err)
			}
			leave(visitors - together)
			table.heard()
			if visitors%betweenSweeps == 0 {
				table.Sweep()
			}
		}
		for i := range together {
			leave(visitors - 1 - i)
		}
		table.wait(time.Second)
		table.left = nil // the fixture's log is not the table's heap
		b.ReportMetric(float64(liveHeap()-before)/1024, "KiB-left")
		runtime.KeepAlive(table)
		runtime.KeepAlive(last)
	})
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
