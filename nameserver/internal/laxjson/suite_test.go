package laxjson

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestLaxJSON(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "laxjson")
}
