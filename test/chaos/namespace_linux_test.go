package chaos_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// namespace is a network namespace. It has no name, so runs cannot collide, and it cannot outlive this process.
type namespace struct{ file *os.File }

const ownNamespace = "/proc/thread-self/ns/net"

func newNamespace() (n namespace, err error) {
	err = away(func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() (err error) {
		n.file, err = os.Open(ownNamespace)
		return err
	})
	return n, err
}

// do runs work inside. The sockets that it opens and the processes that it starts stay there.
func (n namespace) do(work func() error) error {
	return away(func() error { return enter(n.file) }, work)
}

func (n namespace) path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), n.file.Fd()) }

func (n namespace) run(input string, command ...string) error {
	return n.do(func() error {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stdin = strings.NewReader(input)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", command, err, output)
		}
		return nil
	})
}

// table returns the rows of a file in /proc/net.
func (n namespace) table(name string) (rows [][]string, err error) {
	err = n.do(func() error {
		text, err := os.ReadFile("/proc/thread-self/net/" + name)
		for line := range strings.Lines(string(text)) {
			rows = append(rows, strings.Fields(line))
		}
		return err
	})
	return rows, err
}

func enter(file *os.File) error { return unix.Setns(int(file.Fd()), unix.CLONE_NEWNET) }

func away(leave, work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open(ownNamespace)
	if err != nil {
		return err
	}
	defer home.Close()
	if err := leave(); err != nil {
		return fmt.Errorf("cannot enter a network namespace: %w", err)
	}
	defer func() {
		if err := enter(home); err != nil {
			panic(err) // other goroutines would get this thread
		}
	}()
	return work()
}
