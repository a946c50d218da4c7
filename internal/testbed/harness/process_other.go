//go:build !linux

package harness

import "syscall"

// dieWithParent has no means outside Linux: there, only Close ends children.
func dieWithParent() *syscall.SysProcAttr { return nil }
