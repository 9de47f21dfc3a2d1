package cluster

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
)

// Breaker makes a client miss events. Between Break and Restore its watches
// deliver nothing, and afterwards they cannot resume, so its informers list
// again. Other requests work throughout. The zero value is ready for use.
//
// An informer waits about a second before it lists again, and twice as long
// after each further break.
type Breaker struct {
	mu sync.Mutex
	// restored is not nil during a break, and is closed at its end.
	restored chan struct{}
	open     map[*watchStream]bool
	// expired counts the watches that were cut and have not come back.
	expired map[string]int
}

// Wrap returns a copy of config whose watches b can break.
func (b *Breaker) Wrap(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return breakableTransport{b, next} })
	return config
}

// Break cuts every open watch. No watch reports a write made after it returns.
func (b *Breaker) Break() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.restored != nil {
		return
	}
	b.restored = make(chan struct{})
	if b.expired == nil {
		b.expired = map[string]int{}
	}
	for stream := range b.open {
		b.expired[stream.key]++
		stream.cutUntil = b.restored
		stream.cancel()
	}
	clear(b.open)
}

// Restore ends a break. It does not wait for the informers to catch up.
func (b *Breaker) Restore() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.restored != nil {
		close(b.restored)
		b.restored = nil
	}
}

// admit waits out any break. It then tracks stream, unless that tries to resume a watch which was cut.
func (b *Breaker) admit(stream *watchStream, resumes bool) (admitted bool, err error) {
	b.mu.Lock()
	for b.restored != nil {
		restored := b.restored
		b.mu.Unlock()
		select {
		case <-restored:
		case <-stream.caller.Done():
			return false, stream.caller.Err()
		}
		b.mu.Lock()
	}
	defer b.mu.Unlock()
	if b.expired[stream.key] > 0 {
		b.expired[stream.key]--
		if resumes {
			return false, nil
		}
	}
	if b.open == nil {
		b.open = map[*watchStream]bool{}
	}
	b.open[stream] = true
	return true, nil
}

type breakableTransport struct {
	breaker *Breaker
	next    http.RoundTripper
}

func (t breakableTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	query := request.URL.Query()
	if query.Get("watch") != "true" {
		return t.next.RoundTrip(request)
	}
	stream := &watchStream{
		breaker: t.breaker,
		key:     strings.Join([]string{request.URL.Path, request.Header.Get("Accept"), query.Get("labelSelector"), query.Get("fieldSelector")}, " "),
		body:    http.NoBody,
	}
	stream.caller, stream.hangUp = context.WithCancel(request.Context())
	ctx, cancel := context.WithCancel(stream.caller)
	stream.cancel = cancel

	admitted, err := t.breaker.admit(stream, query.Get("sendInitialEvents") != "true")
	if !admitted {
		stream.release()
		if err != nil {
			return nil, err
		}
		return gone(request), nil
	}
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer stream.release()
		if stream.wasCut() {
			return t.RoundTrip(request)
		}
		return nil, err
	}
	stream.body, response.Body = response.Body, stream
	return response, nil
}

// gone is the API server's answer to a watch from a version that it no longer has.
func gone(request *http.Request) *http.Response {
	const status = `{"kind":"Status","apiVersion":"v1","status":"Failure","message":"too old resource version","reason":"Expired","code":410}`
	return &http.Response{
		Request:    request,
		StatusCode: http.StatusGone,
		Header:     http.Header{"Content-Type": {"application/json"}},
		Body:       io.NopCloser(strings.NewReader(status)),
	}
}

// watchStream is the body of one watch. Once cut it stalls until the break is over, and then ends.
type watchStream struct {
	breaker *Breaker
	key     string
	body    io.ReadCloser
	// caller lasts while the client wants the watch. cancel ends only the request to the server.
	caller         context.Context
	hangUp, cancel context.CancelFunc
	// cutUntil is guarded by the breaker's lock.
	cutUntil chan struct{}
}

func (s *watchStream) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	if s.wasCut() {
		return 0, io.EOF
	}
	return n, err
}

func (s *watchStream) Close() error {
	defer s.release()
	return s.body.Close()
}

// wasCut reports whether the stream was cut, once that break is over.
func (s *watchStream) wasCut() bool {
	s.breaker.mu.Lock()
	restored := s.cutUntil
	s.breaker.mu.Unlock()
	if restored == nil {
		return false
	}
	select {
	case <-restored:
	case <-s.caller.Done():
	}
	return true
}

func (s *watchStream) release() {
	s.hangUp()
	s.breaker.mu.Lock()
	defer s.breaker.mu.Unlock()
	delete(s.breaker.open, s)
}
