package chaos_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"

	. "github.com/onsi/gomega"
)

func (w *world) kvFile(r host) string { return fmt.Sprintf("%s/%s-kv.json", w.dir, r) }

func (w *world) launch(r host) {
	log, err := os.OpenFile(fmt.Sprintf("%s/%s.log", w.dir, r), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	w.Expect(err).NotTo(HaveOccurred())
	defer log.Close()
	cmd := exec.Command(binary,
		fmt.Sprintf("--peers=%s:8080;%s:8080;%s:8080", r0.ip(), r1.ip(), r2.ip()), "--peerSecretFile="+w.dir+"/secret",
		"--kvConfigPath="+w.kvFile(r), "--supportActingMaster=true",
		fmt.Sprint("--registrationPeriodSeconds=", period.Seconds()), "--scanNotActiveBrokerInterval=500")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	w.Expect(w.hosts[r].do(cmd.Start)).To(Succeed())
	w.processes[r] = cmd
}

func (w *world) awaitListening(r host) {
	w.Eventually(func() error {
		conn, err := w.dial(w.ctx, clients, r)
		if err != nil {
			return err
		}
		return conn.Close()
	}).Should(Succeed(), "%s does not listen", r)
	w.record(func() { w.down[r].end(w.now()) })
}

func (w *world) start(r host) {
	w.tell("start", "%s", r)
	w.launch(r)
	w.awaitListening(r)
}

func (w *world) kill(r host, signal syscall.Signal) {
	w.tell(map[syscall.Signal]string{syscall.SIGKILL: "kill", syscall.SIGTERM: "terminate"}[signal], "%s", r)
	w.record(func() { w.down[r].begin(w.now()) })
	process := w.processes[r]
	w.Expect(process.Process.Signal(signal)).To(Succeed())
	if err := process.Wait(); err != nil {
		w.Expect(err).To(MatchError("signal: "+signal.String()), "%s crashed", r)
	}
	w.processes[r] = nil
}

// roll restarts each replica, as soon as the last one is ready.
func (w *world) roll(order ...host) {
	for _, r := range order {
		w.kill(r, syscall.SIGTERM)
		w.start(r)
		w.Eventually(w.asking(r, readiness)).Should(Equal(ready))
	}
}

func (w *world) pause(r host) (resume func()) {
	w.tell("pause", "%s", r)
	w.record(func() { w.paused[r].begin(w.now()) })
	w.Expect(w.processes[r].Process.Signal(syscall.SIGSTOP)).To(Succeed())
	return func() {
		w.tell("resume", "%s", r)
		w.Expect(w.processes[r].Process.Signal(syscall.SIGCONT)).To(Succeed())
		w.record(func() { w.paused[r].end(w.now()) })
	}
}

func (w *world) awake() (up []host) {
	w.record(func() {
		for _, r := range replicas {
			if !w.down[r].open() && !w.paused[r].open() {
				up = append(up, r)
			}
		}
	})
	return up
}

func (w *world) get(r host, path string) (status int, body string, err error) {
	dial := func(ctx context.Context, network, address string) (conn net.Conn, err error) {
		err = w.hosts[clients].do(func() error {
			conn, err = new(net.Dialer).DialContext(ctx, network, address)
			return err
		})
		return conn, err
	}
	web := http.Client{Timeout: lookupTimeout, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	response, err := web.Get("http://" + r.ip() + ":8080" + path)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}
