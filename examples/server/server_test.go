package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// elementwise is a model of x op x.
func elementwise(op string) string {
	return `func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = stablehlo.` + op + ` %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}`
}

// doubling doubles x until it is 100 or more, which 0 never is.
const doubling = `func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %limit = stablehlo.constant dense<100.0> : tensor<f32>
  %y = stablehlo.while(%s = %x) : tensor<f32>
  cond {
    %less = stablehlo.compare LT, %s, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  } do {
    %twice = stablehlo.add %s, %s : tensor<f32>
    stablehlo.return %twice : tensor<f32>
  }
  return %y : tensor<f32>
}`

func start(t *testing.T, model string, runs uint) *server {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.mlir")
	require.NoError(t, os.WriteFile(path, []byte(model), 0o600))
	s, err := newServer(path, time.Minute, runs)
	require.NoError(t, err)
	return s
}

type answer struct {
	status int
	body   string
}

func post(s *server, path, body string) answer {
	response := httptest.NewRecorder()
	s.routes().ServeHTTP(response, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return answer{response.Code, response.Body.String()}
}

// vector returns the JSON of one named tensor with n equal elements.
func vector(name string, n, value int) string {
	return fmt.Sprintf(`{%q:{"shape":[%d],"values":[%d%s]}}`, name, n, value, strings.Repeat(fmt.Sprint(",", value), n-1))
}

func result(n, value int) answer { return answer{http.StatusOK, vector("result0", n, value)} }

func TestTheDocumentedRequest(t *testing.T) {
	s, err := newServer("../../testdata/tf2", time.Minute, 1)
	require.NoError(t, err)
	got := post(s, "/predict", `{"x": {"shape": [1, 3], "values": [1, 2, 3]}}`)
	assert.JSONEq(t, `{"product": {"shape": [1, 2], "values": [22, 28]}, "y": {"shape": [1, 2], "values": [132, 248]}}`, got.body)
}

func TestNoRequestIsDroppedByAReload(t *testing.T) {
	s := start(t, elementwise("add"), 4)
	assert.Equal(t, result(1, 6), post(s, "/predict", vector("arg0", 1, 3)))
	require.NoError(t, os.WriteFile(s.path, []byte(elementwise("multiply")), 0o600))

	var clients sync.WaitGroup
	for n := 1; n <= 8; n++ {
		clients.Go(func() {
			for x := range 50 {
				if x == 5*n {
					assert.Equal(t, http.StatusNoContent, post(s, "/reload", "").status)
				}
				assert.Contains(t, []answer{result(n, x+x), result(n, x*x)}, post(s, "/predict", vector("arg0", n, x)))
			}
		})
	}
	clients.Wait()
	assert.Equal(t, result(1, 9), post(s, "/predict", vector("arg0", 1, 3)))
}

func TestAFailedReloadKeepsTheModel(t *testing.T) {
	s := start(t, elementwise("add"), 1)
	require.NoError(t, os.WriteFile(s.path, []byte(elementwise("add")[:40]), 0o600))
	got := post(s, "/reload", "")
	assert.Equal(t, http.StatusInternalServerError, got.status)
	assert.Contains(t, got.body, "model.mlir")
	assert.Equal(t, result(1, 6), post(s, "/predict", vector("arg0", 1, 3)))
}

func TestATimeoutEndsTheRunAndFreesItsTurn(t *testing.T) {
	s := start(t, doubling, 1)
	finite := func() {
		s.timeout = time.Minute
		assert.Equal(t, answer{http.StatusOK, `{"result0":{"shape":[],"values":[128]}}`}, post(s, "/predict", `{"arg0": {"values": [1]}}`))
	}
	finite()
	s.timeout = 20 * time.Millisecond
	assert.Equal(t, http.StatusServiceUnavailable, post(s, "/predict", `{"arg0": {"values": [0]}}`).status)
	finite()
}

func TestATimeoutEndsTheWaitForATurn(t *testing.T) {
	s := start(t, elementwise("add"), 1)
	s.timeout = 20 * time.Millisecond
	require.True(t, s.runs.TryAcquire(1))
	assert.Equal(t, http.StatusServiceUnavailable, post(s, "/predict", vector("arg0", 1, 3)).status)
}

func TestFaultsAreNamed(t *testing.T) {
	s := start(t, elementwise("add"), 1)
	for body, want := range map[string]answer{
		`{"arg0"`:         {http.StatusBadRequest, "unexpected EOF"},
		`{}`:              {http.StatusBadRequest, `input "arg0" is missing`},
		vector("x", 1, 1): {http.StatusBadRequest, `there is no input "x"`},
		`{"arg0": {"shape": [1], "values": ["one"]}}`: {http.StatusBadRequest, `input "arg0": values`},
		`{"arg0": {"shape": [2], "values": [1]}}`:     {http.StatusBadRequest, `input "arg0"`},
		`{"arg0": {"shape": [1, 1], "values": [1]}}`:  {http.StatusBadRequest, "want f32[?]"},
		`{"arg0": {"shape": [1], "values": [3e38]}}`:  {http.StatusInternalServerError, "+Inf"},
		`"` + strings.Repeat("x", maxRequestBytes):    {http.StatusRequestEntityTooLarge, "too large"},
	} {
		got := post(s, "/predict", body)
		assert.Equal(t, want.status, got.status, want.body)
		assert.Contains(t, got.body, want.body)
	}
}
