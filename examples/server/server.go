package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tfir/tfir"
)

const maxRequestBytes = 32 << 20

type server struct {
	path    string
	timeout time.Duration
	// A model is safe for concurrent use, but each run takes memory.
	runs *semaphore.Weighted

	model     atomic.Pointer[tfir.Model]
	reloading sync.Mutex // so that a slow load cannot replace a later one
}

func newServer(path string, timeout time.Duration, runs uint) (*server, error) {
	s := &server{path: path, timeout: timeout, runs: semaphore.NewWeighted(int64(runs))}
	return s, s.load()
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /predict", s.predict)
	mux.HandleFunc("POST /reload", s.reload)
	return http.MaxBytesHandler(mux, maxRequestBytes)
}

// load replaces the model, or keeps it if the new one does not load. Requests under way
// finish on the old one, which then needs no closing.
func (s *server) load() error {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	model, err := tfir.Load(s.path)
	if err == nil {
		s.model.Store(model)
	}
	return err
}

func (s *server) reload(w http.ResponseWriter, _ *http.Request) {
	if err := s.load(); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (s *server) predict(w http.ResponseWriter, r *http.Request) {
	model := s.model.Load()
	inputs, err := decodeTensors(r.Body, model.Signature().Inputs)
	if err != nil {
		http.Error(w, err.Error(), statusOf(err, http.StatusBadRequest))
		return
	}
	var body []byte
	outputs, err := s.run(r.Context(), model, inputs)
	if err == nil {
		body, err = encodeTensors(outputs)
	}
	if err != nil {
		http.Error(w, err.Error(), statusOf(err, http.StatusInternalServerError))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if _, err := w.Write(body); err != nil {
		log.Print(err)
	}
}

// run waits for its turn and runs the model. Both end when the time is up or the client leaves.
func (s *server) run(ctx context.Context, model *tfir.Model, inputs tfir.Tensors) (tfir.Tensors, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	if err := s.runs.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.runs.Release(1)
	return model.Run(ctx, inputs)
}

func statusOf(err error, otherwise int) int {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusServiceUnavailable
	case errors.As(err, new(*http.MaxBytesError)), errors.Is(err, tfir.ErrLimit):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, tfir.ErrBadInput):
		return http.StatusBadRequest
	}
	return otherwise
}
