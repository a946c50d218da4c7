package main

import (
	"fmt"
	"io"
	"log"
	"strings"
	"text/tabwriter"
)

// figures are in seconds, bytes or plain numbers.
type figures map[contender]float64

type unit struct {
	size   float64
	suffix string
}

var (
	number       = unit{1, ""}
	seconds      = unit{1, " s"}
	milliseconds = unit{1e-3, " ms"}
	microseconds = unit{1e-6, " µs"}
	kibibytes    = unit{1 << 10, " KiB"}
	mebibytes    = unit{1 << 20, " MiB"}
	percent      = unit{0.01, "%"}
)

func (u unit) format(figure float64) string {
	n := figure / u.size
	if n >= 100 {
		return fmt.Sprintf("%.0f%s", n, u.suffix)
	}
	return fmt.Sprintf("%.3g%s", n, u.suffix)
}

// target bounds our figure: by a constant, or by a multiple of a rival's.
type target struct {
	text  string
	rival contender // ours for a constant
	bound float64
	// isLeast makes the bound a lower one.
	isLeast bool
}

type targets []target

var belowJava = target{text: "below Java", rival: java, bound: 1}

func timesLessThanJava(n float64) target {
	return target{text: fmt.Sprint("Java ÷ ", n), rival: java, bound: 1 / n}
}
func withinFloor(n float64) target {
	return target{text: fmt.Sprint("floor × ", n), rival: floor, bound: n}
}
func (u unit) atMost(n float64) target { return target{text: u.format(n * u.size), bound: n * u.size} }

func (u unit) atLeast(n float64) target {
	return target{text: "at least " + u.format(n*u.size), bound: n * u.size, isLeast: true}
}

func (t target) verdict(f figures) string {
	scale, measured := f[t.rival]
	if t.rival == ours {
		scale = 1
	}
	switch _, hasOurs := f[ours]; {
	case !measured || !hasOurs:
		return t.text + ": not measured"
	case f[ours] > t.bound*scale != t.isLeast:
		return t.text + ": **missed**"
	}
	return t.text + ": met"
}

type row struct {
	name    string
	unit    unit
	targets targets
	figures figures
}

func (r *row) cells() []string {
	cells := []string{r.name, "", "", ""}
	for contender, figure := range r.figures {
		cells[1+contender] = r.unit.format(figure)
	}
	var verdicts []string
	for _, t := range r.targets {
		verdicts = append(verdicts, t.verdict(r.figures))
	}
	return append(cells, strings.Join(verdicts, "; "))
}

type report struct{ rows []row }

func (r *report) add(added row) {
	log.Println(strings.Join(added.cells(), " | "))
	r.rows = append(r.rows, added)
}

// print writes a Markdown table that also reads well in a terminal.
func (r *report) print(to io.Writer) {
	table := tabwriter.NewWriter(to, 0, 0, 1, ' ', 0)
	line := func(cells ...string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	line("", contenderNames[ours], contenderNames[java], contenderNames[floor], "Target")
	line("---", "---", "---", "---", "---")
	for _, row := range r.rows {
		line(row.cells()...)
	}
	table.Flush()
}
