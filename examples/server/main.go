// Server answers requests for a model's predictions over HTTP. It runs them side by
// side, gives each a time limit, and reloads the model without dropping any.
//
//	go run ./examples/server testdata/tf2
//	curl localhost:8080/predict -d '{"x": {"shape": [1, 3], "values": [1, 2, 3]}}'
//	curl localhost:8080/reload -X POST
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	address := flag.String("listen", "localhost:8080", "the `address` to serve on")
	timeout := flag.Duration("timeout", 10*time.Second, "the longest that a request may wait and run")
	runs := flag.Uint("runs", 16, "how many requests may run at once")
	flag.Parse()
	if flag.NArg() != 1 || *runs == 0 {
		log.Fatal("usage: server [-listen ADDRESS] [-timeout D] [-runs N>0] MODEL")
	}
	s, err := newServer(flag.Arg(0), *timeout, *runs)
	if err == nil {
		log.Printf("serving %s on %s", flag.Arg(0), *address)
		err = serve(&http.Server{Addr: *address, Handler: s.routes(), ReadTimeout: *timeout, WriteTimeout: 3 * *timeout})
	}
	if err != nil {
		log.Fatal(err)
	}
}

// serve returns once the process is told to stop and the requests under way are answered.
func serve(web *http.Server) error {
	stopping, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()
	failed := make(chan error, 1)
	go func() { failed <- web.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-stopping.Done():
		return web.Shutdown(context.Background())
	}
}
