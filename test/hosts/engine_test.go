package hosts_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// This file does Docker's part: it turns an image and a Compose service into a bundle.

type image struct {
	v1.Config
	root string
}

func loadImage(path string) image {
	GinkgoHelper()
	packed, err := tarball.ImageFromPath(path, nil)
	Expect(err).NotTo(HaveOccurred(), "make test-hosts builds the image")
	loaded := image{must(packed.ConfigFile()).Config, GinkgoT().TempDir()}
	Expect(os.Chmod(loaded.root, 0o755)).To(Succeed())
	unpack := exec.Command("tar", "--extract", "--numeric-owner", "--directory", loaded.root)
	unpack.Stdin = mutate.Extract(packed)
	output(start(unpack))
	return loaded
}

type service struct {
	Image       string
	Command     []string
	Environment map[string]string
	StopSignal  string `json:"stop_signal"`
	Volumes     []volume
	Ports       []publishedPort
}

type volume struct{ Type, Source, Target string }

// project is a Compose file, and its named volumes.
type project struct {
	Services map[string]service
	volumes  string
}

func loadProject(path string) project {
	GinkgoHelper()
	loaded := project{volumes: GinkgoT().TempDir()}
	resolved := output(start(exec.Command("docker-compose", "--file", path, "config", "--format", "json")))
	Expect(json.Unmarshal([]byte(resolved), &loaded)).To(Succeed())
	return loaded
}

// create gives the service a fresh copy of the image's files.
func (p project) create(name string, from image) bundle {
	GinkgoHelper()
	service := p.Services[name]
	b := bundle{Root: GinkgoT().TempDir() + "/root", Dir: from.WorkingDir, Env: slices.Clone(from.Env)}
	output(start(exec.Command("cp", "--archive", from.root, b.Root)))
	must(fmt.Sscanf(from.User, "%d:%d", &b.UID, &b.GID))
	if service.Command == nil {
		service.Command = from.Cmd
	}
	b.Args = slices.Concat(from.Entrypoint, service.Command)
	for name, value := range service.Environment {
		b.Env = append(b.Env, name+"="+value)
	}
	for _, volume := range service.Volumes {
		b.Mounts = append(b.Mounts, bind(p.source(volume, b.Root), volume.Target))
	}
	return b
}

// source makes what is missing. A named volume starts as the image's directory, owner included; any other is root's.
func (p project) source(v volume, root string) string {
	GinkgoHelper()
	named := v.Type == "volume"
	if named {
		v.Source = filepath.Join(p.volumes, v.Source)
	}
	switch {
	case exists(v.Source):
	case named && exists(root+v.Target):
		output(start(exec.Command("cp", "--archive", root+v.Target, v.Source)))
	default:
		Expect(os.MkdirAll(v.Source, 0o755)).To(Succeed())
	}
	return v.Source
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// stop returns the exit status.
func (p project) stop(name string, c container) int {
	GinkgoHelper()
	c.signal(cmp.Or(p.Services[name].StopSignal, "SIGTERM"))
	return c.Wait().ExitCode()
}

func (c container) checkHealth() *gexec.Session {
	GinkgoHelper()
	test := serverImage.Healthcheck.Test
	Expect(test[0]).To(Equal("CMD"))
	return c.exec(test[1:]...)
}

// up starts the service "namesrv" from the server image, and waits until it is healthy.
func (p project) up() container {
	GinkgoHelper()
	server := p.create("namesrv", serverImage).run()
	Eventually(func() *gexec.Session {
		Expect(server.Session).NotTo(gexec.Exit())
		return server.checkHealth()
	}).Should(gexec.Exit(0))
	return server
}
