package nameserver

import "namesrv.dev/operator/nameserver/internal/memory"

// memoryWatch warns well before the budget refuses anything.
type memoryWatch struct {
	budget *memory.Budget // nil without a limit
	warned bool
}

func (s *Server) checkMemory() {
	w := &s.memory
	if w.budget == nil {
		return
	}
	switch used, high := memory.InUse(), w.budget.Allowed(memory.Warning); {
	case used > high && !w.warned:
		s.log.Info("Warning: Memory is running out; raise the limit before new brokers and topics are refused",
			"usedMiB", used>>20, "refusedFromMiB", w.budget.Allowed(memory.New)>>20)
		w.warned = true
	case used < high*9/10:
		w.warned = false
	}
}
