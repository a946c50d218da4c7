package notice_test

import (
	"net"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/internal/notice"
)

func TestNotice(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Notice")
}

var _ = It("takes more notices than it can hold without waiting, and sends the first in order", func() {
	// A notice has its own connection, so only the order of accepting shows the order of sending.
	broker := testbed.Listen()
	Expect(broker.(*net.TCPListener).SetDeadline(time.Now().Add(testbed.Patience))).To(Succeed())
	sender := notice.NewSender(GinkgoLogr)
	taken := make(chan struct{})
	go func() {
		defer close(taken)
		for id := range int64(5000) {
			sender.Send(notice.Notice{Recipients: []string{broker.Addr().String()}, LeaderID: id})
		}
	}()
	Eventually(taken, testbed.Patience).Should(BeClosed())

	testbed.Background(sender.Run)
	for id := range 20 {
		Expect(nextLeaderID(broker)).To(Equal(strconv.Itoa(id)))
	}
})

var _ = It("holds a notice back while the broker may not have read the one before, but not for ever", func() {
	broker := testbed.Listen()
	Expect(broker.(*net.TCPListener).SetDeadline(time.Now().Add(testbed.Patience))).To(Succeed())
	sender := notice.NewSender(GinkgoLogr)
	for id := range int64(2) {
		sender.Send(notice.Notice{Recipients: []string{broker.Addr().String()}, LeaderID: id})
	}

	started := time.Now()
	testbed.Background(sender.Run)
	unread, err := broker.Accept()
	Expect(err).NotTo(HaveOccurred())
	defer unread.Close()
	Expect(nextLeaderID(broker)).To(Equal("1"))
	Expect(time.Since(started)).To(BeNumerically(">=", 300*time.Millisecond), "the time that a broker has to read")
})

func nextLeaderID(broker net.Listener) string {
	GinkgoHelper()
	socket, err := broker.Accept()
	Expect(err).NotTo(HaveOccurred())
	defer socket.Close()
	request, err := (&testbed.Wire{Conn: socket}).Receive()
	Expect(err).NotTo(HaveOccurred())
	return request.Fields.Get("minBrokerId")
}
