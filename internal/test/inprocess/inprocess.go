// Package inprocess carries HTTP to a simulator with no socket, so that a test can run on virtual time.
package inprocess

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"syscall"
)

// Do serves one request. As on a network, the handler runs on when the caller hangs up.
func Do(handler http.Handler, request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	var body bytes.Buffer
	if request.Body != nil {
		if _, err := body.ReadFrom(request.Body); err != nil {
			return nil, err
		}
	}
	served := request.Clone(request.Context())
	served.Body = io.NopCloser(&body)

	recorder, ended := httptest.NewRecorder(), make(chan error, 1)
	go func() {
		defer func() {
			cause := recover()
			if err, _ := cause.(error); errors.Is(err, http.ErrAbortHandler) {
				ended <- &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}
			} else if cause != nil {
				panic(cause)
			}
			close(ended)
		}()
		handler.ServeHTTP(recorder, served)
	}()
	select {
	case err := <-ended:
		err = errors.Join(err, request.Context().Err())
		if err != nil {
			return nil, err
		}
		response := recorder.Result()
		response.Request = request
		return response, nil
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}
