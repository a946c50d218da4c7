package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

var signals = map[string]syscall.Signal{"STOP": syscall.SIGSTOP, "CONT": syscall.SIGCONT, "KILL": syscall.SIGKILL}

func signal(name, argument string) error {
	number, known := signals[name]
	if !known {
		return fmt.Errorf("unknown signal %q", name)
	}
	pid, err := processWith(argument)
	if err != nil {
		return err
	}
	report("ok", "%s to %d", name, pid)
	return syscall.Kill(pid, number)
}

func processWith(argument string) (int, error) {
	if !slices.Contains(arguments("1"), "/pause") {
		return 0, errors.New("not in a pod with shareProcessNamespace")
	}
	processes, err := filepath.Glob("/proc/[0-9]*")
	if err != nil {
		return 0, err
	}
	var matches []string
	for _, process := range processes {
		pid := filepath.Base(process)
		if pid != strconv.Itoa(os.Getpid()) && slices.Contains(arguments(pid), argument) {
			matches = append(matches, pid)
		}
	}
	if len(matches) != 1 {
		return 0, fmt.Errorf("%d processes have the argument %q", len(matches), argument)
	}
	return strconv.Atoi(matches[0])
}

// arguments is empty for a process that has just ended.
func arguments(pid string) []string {
	commandLine, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	return strings.Split(string(commandLine), "\x00")
}
