package chaos_test

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"time"

	. "github.com/onsi/gomega"
)

// world is three replicas, their brokers and their clients. One goroutine plays it; what runs behind asserts nothing.
type world struct {
	Gomega
	*history
	dir       string
	hosts     []namespace
	processes [3]*exec.Cmd
	cuts      map[way]int
	late      [3]int
	groups    map[string]*group
	// timeout is how long brokers that start from now on wait for a reply.
	timeout time.Duration

	ctx        context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

func (w *world) open() {
	w.ctx, w.stop = context.WithCancel(context.Background())
	w.cuts = map[way]int{}
	var err error
	w.dir, err = os.MkdirTemp("", "chaos-")
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(os.WriteFile(w.dir+"/secret", []byte("a-secret-of-this-set"), 0o600)).To(Succeed())
	w.wire()
	w.background.Go(w.watchStalls)
	w.every(w.ctx, 250*time.Millisecond, w.watchBacklogs)
	for _, r := range replicas {
		w.record(func() { w.down[r].begin(0) })
		w.launch(r)
	}
	for _, r := range replicas {
		w.awaitListening(r)
		w.watch(r)
	}
}

func (w *world) close() {
	w.record(func() { w.end = w.now() })
	w.stop()
	w.background.Wait()
	for _, process := range w.processes {
		if process != nil {
			_ = process.Process.Kill() // it may have ended
			_ = process.Wait()
		}
	}
	for _, n := range w.hosts {
		n.file.Close()
	}
}

func (w *world) every(ctx context.Context, interval time.Duration, do func()) {
	w.background.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				do()
			}
		}
	})
}

// watchStalls notes when the machine was too busy to run this process, and so perhaps the replicas.
func (w *world) watchStalls() {
	const nap, tolerated = 50 * time.Millisecond, 100 * time.Millisecond
	for last := w.now(); w.ctx.Err() == nil; {
		time.Sleep(nap)
		now := w.now()
		if now-last > nap+tolerated {
			w.record(func() { w.stalls = append(w.stalls, span{last, now}) })
		}
		last = now
	}
}

// hold lets a fault last. The lookups go on meanwhile.
func (w *world) hold(length time.Duration) { time.Sleep(length) }

// within expects poll to match in the promised time, plus the margin and what the machine has stalled.
func (w *world) within(promised time.Duration, poll func() (string, error), want OmegaMatcher) {
	began := w.now()
	w.EventuallyWithOffset(1, func() (string, error) {
		var allowed time.Duration
		w.record(func() { allowed = promised + margin + w.slack(w.now()) })
		late := w.now()-began > allowed
		got, err := poll()
		if matches, _ := want.Match(got); late && (err != nil || !matches) {
			return got, StopTrying(want.FailureMessage(got) + "\nwithin " + promised.String()).Wrap(err)
		}
		return got, err
	}, promised+4*patience).Should(want)
}

// everywhere is within, at each replica.
func (w *world) everywhere(promised time.Duration, q question, want OmegaMatcher) {
	began := w.now()
	for _, r := range replicas {
		w.within(max(0, promised-(w.now()-began)), w.asking(r, q), want)
	}
}
