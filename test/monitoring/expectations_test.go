package monitoring_test

import (
	"encoding/json"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

type dashboard struct {
	Templating struct {
		List []struct{ Name, Type, Query string }
	}
	Panels []panel
}

type panel struct {
	Title   string
	Targets []struct{ Expr, LegendFormat string }
	// Panels are those of a row that is folded away.
	Panels []panel
}

var (
	chosen       = strings.NewReplacer("$namespace", "mq", "$nameserver", "x", "$__rate_interval", "1m")
	selectors    = regexp.MustCompile(`\b(namesrv_\w+|up)\b(\{[^}]*\})?`)
	legendLabels = regexp.MustCompile(`\{\{(\w+)\}\}`)
)

func dashboardOf(objects map[string]object) (board dashboard) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(objects["ConfigMap"].Data["nameserver.json"]), &board)).To(Succeed())
	return board
}

func isForController(query string) bool { return strings.Contains(query, "namesrv_controller_") }

// expectFilled waits for data in every panel, with the labels of its legend and the value known for its title.
func (p prometheus) expectFilled(panels []panel, known map[string]string) {
	GinkgoHelper()
	for _, panel := range panels {
		for _, target := range panel.Targets {
			want := []OmegaMatcher{Not(valued("NaN"))}
			for _, label := range legendLabels.FindAllStringSubmatch(target.LegendFormat, -1) {
				want = append(want, HaveField("Metric", HaveKey(label[1])))
			}
			if value, ok := known[panel.Title]; ok {
				want = append(want, valued(value))
				delete(known, panel.Title)
			}
			expression := chosen.Replace(target.Expr)
			p.poll(expression).Should(HaveEach(And(want...)), panel.Title)
		}
	}
	Expect(known).To(BeEmpty())
}

// expectSelected waits for series that match every selector of an alert.
func (p prometheus) expectSelected(alert, query string) {
	GinkgoHelper()
	Expect(p.query(query)).Error().NotTo(HaveOccurred(), alert)
	Expect(query).To(MatchRegexp(selectors.String()))
	for _, selector := range selectors.FindAllString(query, -1) {
		p.poll(selector).Should(HaveEach(labelled("nameserver", "x")), alert)
	}
}

func (p prometheus) expectDocumented() {
	GinkgoHelper()
	text := manual()
	for _, series := range must(p.query(`{__name__=~"namesrv_.+", __name__!~".+_(bucket|sum|count)", pod=~"x-0|x-gateway"}`)) {
		for _, label := range []string{"__name__", "kind", "result", "reason", "state", "origin", "file", "health", "cause", "part", "from"} {
			if value, ok := series.Metric[label]; ok {
				Expect(strings.Contains(text, "`"+value+"`")).To(BeTrue(), "the manual lacks %s", value)
			}
		}
	}
}
