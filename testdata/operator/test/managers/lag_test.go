package managers

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

// lag makes the watches of one resource's whole objects late. Its metadata-only watches stay prompt.
type lag struct {
	resource string
	// watches counts the watches that were opened.
	watches atomic.Int32
	delay   atomic.Int64
	held    atomic.Pointer[string]
}

// config returns an administrator's configuration whose watches l governs.
func (l *lag) config() *rest.Config {
	config := rest.CopyConfig(kube.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			if err == nil && request.URL.Query().Get("watch") == "true" && path.Base(request.URL.Path) == l.resource &&
				!strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata") {
				l.watches.Add(1)
				response.Body = l.late(request.Context(), response)
			}
			return response, err
		})
	})
	return config
}

// delayBy makes each event late by the same time.
func (l *lag) delayBy(delay time.Duration) {
	l.delay.Store(int64(delay))
}

// holdAt stops each watch before the next event whose JSON holds a text.
func (l *lag) holdAt(text string) {
	l.held.Store(&text)
}

func (l *lag) hold() {
	l.holdAt("")
}

func (l *lag) release() {
	l.held.Store(nil)
}

func (l *lag) holds(event []byte) bool {
	text := l.held.Load()
	return text != nil && bytes.Contains(event, []byte(*text))
}

// late returns a body that passes on the events of a watch when they are due.
func (l *lag) late(ctx context.Context, response *http.Response) io.ReadCloser {
	type arrival struct {
		event []byte
		due   time.Time
	}
	body, arrivals := response.Body, make(chan arrival, 1<<12)
	events := bufio.NewScanner(body)
	isJSON := strings.Contains(response.Header.Get("Content-Type"), "json")
	events.Split(func(data []byte, _ bool) (int, []byte, error) {
		end := len(data) // Protobuf is passed on as it comes.
		if isJSON {
			end = bytes.IndexByte(data, '\n') + 1
		}
		if end == 0 {
			return 0, nil, nil
		}
		return end, data[:end], nil
	})
	go func() {
		defer close(arrivals)
		for events.Scan() {
			arrivals <- arrival{bytes.Clone(events.Bytes()), time.Now().Add(time.Duration(l.delay.Load()))}
		}
	}()
	reader, writer := io.Pipe()
	go func() {
		for next := range arrivals {
			for ctx.Err() == nil && (time.Now().Before(next.due) || l.holds(next.event)) {
				time.Sleep(5 * time.Millisecond)
			}
			if _, err := writer.Write(next.event); err != nil {
				_ = body.Close() // The client has hung up. This ends the arrivals.
			}
		}
		writer.CloseWithError(events.Err())
		_ = body.Close()
	}()
	return reader
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	return f(request)
}
