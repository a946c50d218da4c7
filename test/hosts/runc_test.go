package hosts_test

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"text/template"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// bundle is what runc is to run. The container has a network of its own, with only loopback, unless it joins another's.
type bundle struct {
	Root, Dir    string
	UID, GID     int
	Args, Env    []string
	Capabilities []string
	Mounts       []mount
	Network      string
	MemoryLimit  int
}

type mount struct {
	Type        string   `json:"type"`
	Source      string   `json:"source"`
	Destination string   `json:"destination"`
	Options     []string `json:"options"`
}

func bind(source, destination string, options ...string) mount {
	return mount{"bind", source, destination, append(options, "bind")}
}

// linkToUsr lets this machine's programs run in root, once its /usr is mounted there.
func linkToUsr(root string) {
	GinkgoHelper()
	for _, dir := range []string{"/bin", "/lib", "/lib64"} {
		Expect(os.Symlink("usr"+dir, root+dir)).To(Succeed())
	}
}

var runtimeSpec = template.Must(template.New("").Funcs(template.FuncMap{"json": json.Marshal}).Parse(`{
	{{- define "json"}}{{printf "%s" (json .)}}{{end}}
	"ociVersion": "1.0.2",
	"hostname": "localhost",
	"root": {"path": {{template "json" .Root}}},
	"process": {
		"args": {{template "json" .Args}}, "env": {{template "json" .Env}}, "cwd": {{template "json" .Dir}},
		"user": {"uid": {{.UID}}, "gid": {{.GID}}},
		"capabilities": {
			"bounding": {{template "json" .Capabilities}},
			"permitted": {{template "json" .Capabilities}},
			"effective": {{template "json" .Capabilities}}
		}
	},
	"mounts": [
		{"type": "proc", "source": "proc", "destination": "/proc"},
		{"type": "tmpfs", "source": "tmpfs", "destination": "/dev", "options": ["mode=755"]}
		{{- if .MemoryLimit}}, {"type": "cgroup", "source": "cgroup", "destination": "/sys/fs/cgroup", "options": ["ro"]}{{end}}
		{{- range .Mounts}}, {{template "json" .}}{{end}}
	],
	"linux": {
		{{- with .MemoryLimit}}"resources": {"memory": {"limit": {{.}}}},{{end}}
		"readonlyPaths": ["/proc/sys"],
		"namespaces": [
			{"type": "pid"}, {"type": "mount"}, {"type": "ipc"}, {"type": "uts"}, {"type": "cgroup"},
			{"type": "network", "path": {{template "json" .Network}}}
		]
	}
}`))

// container's session has the output and the exit status of its first process.
type container struct {
	*gexec.Session
	id, dir string
}

func (b bundle) run() container {
	GinkgoHelper()
	c := container{id: "namesrv-" + rand.Text(), dir: GinkgoT().TempDir()}
	var spec strings.Builder
	Expect(runtimeSpec.Execute(&spec, b)).To(Succeed())
	writeFile(c.dir+"/config.json", spec.String())
	c.Session = c.runc("run", "--bundle", c.dir, "--pid-file", c.dir+"/pid", c.id)
	DeferCleanup(func() {
		c.runc("delete", "--force", c.id).Wait()
		c.Wait()
	})
	return c
}

func (c container) runc(args ...string) *gexec.Session {
	GinkgoHelper()
	return start(exec.Command("runc", append([]string{"--root", c.dir + "/state"}, args...)...))
}

// exec runs a command to its end, with the container's user and environment.
func (c container) exec(command ...string) *gexec.Session {
	GinkgoHelper()
	return c.runc(append([]string{"exec", c.id}, command...)...).Wait()
}

// signal goes to the first process alone, as an engine's does.
func (c container) signal(name string) {
	GinkgoHelper()
	output(c.runc("kill", c.id, name))
}

func (c container) network() string { return "/proc/" + readFile(c.dir+"/pid") + "/ns/net" }
