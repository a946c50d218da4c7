package e2e_test

import (
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var registrationCount = regexp.MustCompile(`namesrv_requests_total{kind="register_broker",result="success"} \S+`)

// awaitPeriodicRegistration returns when a replica's one broker has just registered, and will not again for a period.
// Those that a start or a new topic brings about come in bursts, so it takes one that follows a lull.
func awaitPeriodicRegistration(metrics func() (string, error)) {
	GinkgoHelper()
	const lull = 5 * time.Second
	var count string
	var changed time.Time
	Eventually(func() (bool, error) {
		page, err := metrics()
		latest := registrationCount.FindString(page)
		if err != nil || latest == count || latest == "" || strings.HasSuffix(latest, " 0") {
			return false, err
		}
		followsLull := count != "" && time.Since(changed) > lull
		count, changed = latest, time.Now()
		return followsLull, nil
	}).Should(BeTrue(), "a periodic registration")
}
