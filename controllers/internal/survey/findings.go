package survey

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"namesrv.dev/operator/api/v1alpha1"
)

// finding is one way in which one pod is at odds with the others.
type finding struct {
	reason  string
	message string
	pod     types.UID // a new pod of the same name gets its own time to settle
}

// byGravity orders the reasons of findings, the gravest first.
var byGravity = []string{v1alpha1.RoutesDifferReason, v1alpha1.BrokerPartlyHeardReason, v1alpha1.NoAnswerReason}

// compare returns what is amiss in the answers, the gravest first.
func compare(answers []answer) []finding {
	var findings []finding
	var answered []answer
	for _, a := range answers {
		if a.summary == nil {
			findings = append(findings, finding{v1alpha1.NoAnswerReason, a.pod.Name + " does not answer the operator", a.pod.UID})
		} else {
			answered = append(answered, a)
		}
	}
	for id, views := range viewsByBroker(answered) {
		findings = append(findings, compareBroker(id, views, answered)...)
	}
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(slices.Index(byGravity, a.reason)-slices.Index(byGravity, b.reason), cmp.Compare(a.message, b.message))
	})
	return findings
}

// viewsByBroker gives for each broker what each replica says of it, or nil, in the order of the answers.
func viewsByBroker(answers []answer) map[brokerID][]*broker {
	views := map[brokerID][]*broker{}
	for i, a := range answers {
		for _, b := range a.summary.Brokers {
			if views[b.brokerID] == nil {
				views[b.brokerID] = make([]*broker, len(answers))
			}
			views[b.brokerID][i] = &b
		}
	}
	return views
}

func compareBroker(id brokerID, views []*broker, answers []answer) []finding {
	var findings []finding
	usual := usualView(views)
	for i, view := range views {
		pod := answers[i].pod
		switch {
		case view == nil:
			findings = append(findings, finding{v1alpha1.RoutesDifferReason, fmt.Sprintf("%s lacks %s", pod.Name, id), pod.UID})
		case view.Digest != views[usual].Digest:
			message := fmt.Sprintf("%s has other routes than %s for %s", pod.Name, answers[usual].pod.Name, id)
			findings = append(findings, finding{v1alpha1.RoutesDifferReason, message, pod.UID})
		}
		if view != nil && !view.FirstHand {
			message := fmt.Sprintf("%s does not hear %s first-hand", pod.Name, id)
			findings = append(findings, finding{v1alpha1.BrokerPartlyHeardReason, message, pod.UID})
		}
	}
	return findings
}

// usualView is the index of the first view whose digest most replicas share.
func usualView(views []*broker) int {
	votes := map[string]int{}
	for _, view := range views {
		if view != nil {
			votes[view.Digest]++
		}
	}
	usual, most := 0, 0
	for i, view := range views {
		if view != nil && votes[view.Digest] > most {
			usual, most = i, votes[view.Digest]
		}
	}
	return usual
}
