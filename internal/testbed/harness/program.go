package harness

import "path/filepath"

// Program starts any executable, and waits until it has printed readyText.
func (l *Lab) Program(readyText, path string, args ...string) (*Process, error) {
	process, err := l.newProcess(filepath.Base(path))
	if err != nil {
		return nil, err
	}
	process.argv, process.readyText = append(append(process.argv, path), args...), readyText
	return process, l.start(process)
}
