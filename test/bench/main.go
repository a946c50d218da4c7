// Bench runs bin/nameserver, the Java name server and a floor server side by side, and prints
// what each costs. docs/performance.md describes the method.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"namesrv.dev/operator/internal/testbed/harness"
)

const serverCore, loadCore = "0", "1"

// bench is one run.
type bench struct {
	lab      *harness.Lab
	withJava bool
	window   time.Duration
	soakTime time.Duration
	profiles string
	report   report

	// ourFlags and isSecured are a section's, for the servers that it starts.
	ourFlags  []string
	isSecured bool

	failOverRuns    int
	failOverServers []string
}

type section struct {
	name string
	run  func(*bench) error
}

var sections = []section{
	{"standard", (*bench).standard},
	{"secured", (*bench).secured},
	{"cores", (*bench).twoCores},
	{"handshakes", (*bench).handshakes},
	{"connections", (*bench).idleConnections},
	{"callers", (*bench).callers},
	{"large", (*bench).largeFleet},
	{"shared", (*bench).sharedTopics},
	{"growth", (*bench).growth},
	{"topics", (*bench).manyTopics},
	{"peers", (*bench).peers},
	{"million", (*bench).million},
	{"sidecar", (*bench).sidecar},
	{"cold", (*bench).coldStart},
	{"failover", (*bench).failOver},
	{"gateway", (*bench).gateway},
	{"soak", (*bench).soak},
}

func main() {
	var b bench
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	only := pflag.StringSlice("only", names, "The sections to run.")
	chart := pflag.String("chart", "", "Draw the comparison with Java in this SVG file.")
	floor := pflag.String("floor", "", "Be the floor server, on this address.")
	floorTLS := pflag.Bool("floor-tls", false, "Have the floor server speak TLS.")
	probe := pflag.String("probe", "", "Time lookups for another run, as this JSON says.")
	pflag.BoolVar(&b.withJava, "java", true, "Measure the Java server too.")
	pflag.DurationVar(&b.window, "window", 3*time.Second, "How long each round of a measure lasts.")
	pflag.DurationVar(&b.soakTime, "soak", 10*time.Minute, "How long the soak lasts.")
	pflag.IntVar(&b.failOverRuns, "failover-runs", 3, "How often each fail-over is timed.")
	pflag.StringSliceVar(&b.failOverServers, "failover-servers", []string{"ours", "java"}, "The servers whose fail-overs are timed.")
	pflag.StringVar(&b.profiles, "profiles", "", "Keep profiles of our server in this directory: of its CPU for each measure, and of its heap around the soak.")
	pflag.Parse()

	if *floor != "" {
		log.Fatal(serveFloor(*floor, *floorTLS))
	}
	if *probe != "" {
		if err := runProbe(*probe); err != nil {
			log.Fatal(err)
		}
		return
	}
	err := b.run(names, *only)
	b.report.print(os.Stdout)
	if err == nil && *chart != "" {
		err = b.report.draw(*chart)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(names, only []string) error {
	if err := moveToLoadCore(); err != nil {
		return err
	}
	for _, name := range only {
		if !slices.Contains(names, name) {
			return fmt.Errorf("no section %q: there are %v", name, names)
		}
	}
	for _, s := range sections {
		if slices.Contains(only, s.name) {
			log.Println("running", s.name)
			if err := b.inNewLab(s.run); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

func moveToLoadCore() error {
	if output, err := exec.Command("taskset", "-apc", loadCore, strconv.Itoa(os.Getpid())).CombinedOutput(); err != nil {
		return fmt.Errorf("the benchmark needs taskset and two cores: %w: %s", err, output)
	}
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400) // so that it keeps the servers busy
	return nil
}

func (b *bench) inNewLab(run func(*bench) error) (err error) {
	if b.lab, err = harness.New(); err != nil {
		return err
	}
	b.lab.Launcher = []string{"taskset", "-c", serverCore}
	b.ourFlags, b.isSecured = nil, false
	clear(clusters)
	b.lab.AskBrokers = true // every broker's address is on loopback
	b.lab.JVMFlags = []string{"-XX:+UseG1GC", "-Xmx4g"}
	return errors.Join(run(b), b.lab.Close())
}
