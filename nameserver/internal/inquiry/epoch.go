package inquiry

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"

	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/protocol"
)

// askForEpoch reads the epoch that a master's log has reached. Its data version may say less: a promoted slave
// copies that from its old master, if a call that it made as a slave is answered late.
func askForEpoch(ctx context.Context, conn net.Conn) (epoch int64, err error) {
	reply, err := call(ctx, conn, protocol.Command{Code: request.GetBrokerEpochs}, answerTime, maxConfigBytes, new(bytes.Buffer))
	if err != nil {
		return 0, err
	}
	var log struct {
		BrokerID  int64
		EpochList []struct{ Epoch int64 }
	}
	if err := json.Unmarshal(reply.Body, &log); err != nil {
		return 0, err
	}
	if log.BrokerID != protocol.MasterID {
		return 0, errors.New("it stepped down while it was asked")
	}
	for _, entry := range log.EpochList {
		epoch = max(epoch, entry.Epoch)
	}
	return epoch, nil
}
