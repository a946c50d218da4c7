package harness

import (
	"fmt"
	"os"
	"strings"
)

// Admin is mqadmin in a JVM that stays up, so that a command costs milliseconds instead of seconds.
type Admin struct {
	*Process
	input    *os.File
	commands int
}

// Admin starts java/Admin.java.
func (l *Lab) Admin(java Java) (*Admin, error) {
	process, err := l.javaProcess(java, "java", l.javaSource("Admin.java"))
	if err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	process.stdin, process.readyText = reader, prompt(0)
	return &Admin{Process: process, input: writer}, l.start(process)
}

// Run runs one mqadmin command and returns what it printed. That is all there is to check:
// mqadmin prints its failures, and exits with 0 regardless.
func (a *Admin) Run(args ...string) (string, error) {
	if _, err := fmt.Fprintln(a.input, strings.Join(args, "\t")); err != nil {
		return "", a.failure(err.Error())
	}
	a.commands++
	if err := a.Await(prompt(a.commands)); err != nil {
		return "", err
	}
	_, output, _ := strings.Cut(a.Output(), prompt(a.commands-1))
	output, _, _ = strings.Cut(output, prompt(a.commands))
	return output, nil
}

func prompt(commandsDone int) string { return fmt.Sprintf("mqadmin %d>\n", commandsDone) }
