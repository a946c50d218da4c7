package protocol

// Code says what a request asks for, or how it went.
type Code int32

// The requests that a name server answers.
const (
	PutKVConfig               Code = 100
	GetKVConfig               Code = 101
	DeleteKVConfig            Code = 102
	RegisterBroker            Code = 103
	UnregisterBroker          Code = 104
	GetRoute                  Code = 105
	GetClusterInfo            Code = 106
	WipeWritePerm             Code = 205
	GetAllTopics              Code = 206
	DeleteTopic               Code = 216
	RegisterTopic             Code = 217
	GetKVList                 Code = 219
	GetTopicsByCluster        Code = 224
	GetSystemTopics           Code = 304
	GetUnitTopics             Code = 311
	GetHasUnitSubTopics       Code = 312
	GetHasUnitSubUnunitTopics Code = 313
	UpdateConfig              Code = 318
	GetConfig                 Code = 319
	QueryDataVersion          Code = 322
	AddWritePerm              Code = 327
	GetMemberGroup            Code = 901
	BrokerHeartbeat           Code = 904
)

// NotifyMinBrokerID is the one request that a name server sends to brokers.
const NotifyMinBrokerID Code = 905

// The codes of replies.
const (
	Success       Code = 0
	SystemError   Code = 1
	SystemBusy    Code = 2
	NotSupported  Code = 3
	NoPermission  Code = 16
	TopicNotExist Code = 17
	QueryNotFound Code = 22
	GoAway        Code = 1500
)

// Version is the ordinal of a RocketMQ release. Peers announce theirs in every header.
type Version int32

// The releases at which the protocol changed.
//
//nolint:revive // named as upstream names them; digits run together without the underscores
const (
	// V3_0_11 wrapped the registration body.
	V3_0_11 Version = 37
	// V4_9_4 reads routes as standard JSON.
	V4_9_4 Version = 401
	// V5_0_0 added static mappings to compressed registrations.
	V5_0_0 Version = 413
	// V5_3_1 is the last that is never sent GoAway.
	V5_3_1 Version = 475
	// CurrentVersion is 5.5.0, the release that this package speaks as.
	CurrentVersion Version = 513
)

// Language is the programming language that a peer announces. Nothing depends on it.
type Language uint8

// The languages that this project announces: its server answers as Java's does.
const (
	LanguageJava Language = 0
	LanguageGo   Language = 9

	languageOther Language = 7
)

var languageNames = []string{
	"JAVA", "CPP", "DOTNET", "PYTHON", "DELPHI", "ERLANG", "RUBY", "OTHER", "HTTP", "GO", "PHP", "OMS", "RUST", "NODE_JS",
}

func languageNamed(name []byte) Language {
	for i, known := range languageNames {
		if string(name) == known {
			return Language(i)
		}
	}
	return languageOther
}

// String returns the name that JSON headers use.
func (l Language) String() string {
	if int(l) >= len(languageNames) {
		l = languageOther
	}
	return languageNames[l]
}
