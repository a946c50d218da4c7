package chaos_test

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
)

const storiesAtOnce = 6

type outcome struct{ failure, counts string }

var (
	stories  = map[string]func(*world){}
	outcomes = map[string]func() outcome{}
)

// story is a spec on a set of its own. Stories mostly wait, so they all begin with the suite, and
// each spec only reports on its own. They assert through their world, since Ginkgo knows one spec at a time.
func story(text string, play func(w *world)) {
	stories[text] = play
	It(text, Offset(1), func() {
		result := outcomes[text]()
		AddReportEntry("reached", result.counts)
		if result.failure != "" {
			Fail(result.failure)
		}
	})
}

func startStories() {
	var running sync.WaitGroup
	DeferCleanup(running.Wait)
	turns := make(chan struct{}, storiesAtOnce)
	for _, spec := range chosen.SpecReports {
		if play := stories[spec.LeafNodeText]; play != nil && spec.State == types.SpecStatePassed {
			outcomes[spec.LeafNodeText] = sync.OnceValue(func() outcome {
				turns <- struct{}{}
				defer func() { <-turns }()
				counts := tally{}
				return outcome{run(play, counts), counts.String()}
			})
			result := outcomes[spec.LeafNodeText]
			running.Go(func() { result() })
		}
	}
}

// run plays on a fresh set, and has the model judge every answer. It returns what went wrong, if anything.
func run(play func(*world), counts tally) (failure string) {
	w := &world{history: newHistory(), groups: map[string]*group{}, timeout: requestTimeout}
	w.Gomega = NewGomega(func(message string, skip ...int) {
		_, file, line, _ := runtime.Caller(append(skip, 0)[0] + 1)
		failure = fmt.Sprintf("At %s, %s:%d\n%s\n", w.now(), file, line, message)
		runtime.Goexit()
	})
	w.SetDefaultEventuallyTimeout(patience)
	w.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	w.SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	var playing sync.WaitGroup
	playing.Go(func() {
		w.open()
		play(w)
	})
	playing.Wait()
	w.close()

	if failure += judge(w.history, counts); failure == "" {
		os.RemoveAll(w.dir)
		return ""
	}
	story := w.story()
	_ = os.WriteFile(w.dir+"/story.txt", []byte(failure+story+w.changes()), 0o600) // the failure is reported anyway
	return fmt.Sprintf("%s\nThe story:\n%s\nThe replicas' logs, and every change in their answers, are in %s", failure, story, w.dir)
}
