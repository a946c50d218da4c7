package harness

import "syscall"

// dieWithParent ends a child even when the test itself is killed and Close never runs.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
