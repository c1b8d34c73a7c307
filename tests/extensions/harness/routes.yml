# Each case has the files of a small application, and its endpoints grouped by expected result.
express:
  files:
    server.js: |
      const express = require('express')
      const { PREFIX } = require('./config')
      const app = express()
      app.use(express.json())
      app.use(`${PREFIX}/v1`, require('./web'))
      require('./web/health')(app)
      // app.get('/commented', (req, res) => res.json(1))
      const port = app.get('port')
    config.js: "module.exports = { PREFIX: process.env.PREFIX || '/api' }"
    web/health.js: "module.exports = (app) => { app.get(['/up', '/ping'], (q, res) => res.send('ok')) }"
    web/index.js: |
      const router = require('express').Router()
      const auth = require('passport')
      router.use('/orders', auth.authenticate('jwt'), require('./orders'))
      module.exports = router
    web/orders.js: |
      const { Router } = require('express')
      const orders = require('../controllers/orders')
      const { refund, lost } = require('../controllers/orders')
      const router = Router()
      router.route('/').get(orders.list).post(wrap(orders.create))
      router.get('/:id(\\d+)/items/:item?', orders.list)
      router.put('/:id', orders.update)
      router.post('/:id/refund', refund)
      router.post('/:id/lost', lost)
      router.delete('/:id', (req, res) => res.status(501).end())
      router.patch('/:id', async (req, res) => {
        // TODO: write this
        res.json({})
      })
      router.get('/:id', async (req, res) => {
        // TODO: cache this
        res.json(await db.find(req.params.id))
      })
      module.exports = router
    web/forgotten.js: |
      const router = require('express').Router()
      router.get('/forgotten', (req, res) => res.json(1))
    controllers/orders.js: |
      exports.list = (req, res) => res.json(db.all())
      exports.create = async (req, res) => { throw new Error('Not implemented') }
      exports.refund = (req, res) => res.json(db.refund(req.params.id))
    client/api.js: |
      import axios from 'axios'
      const api = axios.create()
      export const send = (body) => api.post('/client', body)
      export const load = () => axios.get('/client', { params: {} })
    test/fake.js: "require('express')().get('/fake', (req, res) => res.json(1))"
    dist/old.js: "require('express')().get('/old', (req, res) => res.json(1))"
  served:
    - GET /api/v1/orders
    - GET /api/v1/orders/?page=1
    - GET /api/v1/orders/{orderId}
    - GET /api/v1/orders/:id/items
    - GET /api/v1/orders/:id/items/:item
    - POST /api/v1/orders/:id/refund
    - GET /ping
  missing:
    - GET /orders
    - DELETE /api/v1/orders
    - GET /api/v1/orders/latest
    - GET /commented
    - GET /port
    - GET /fake
    - GET /old
  stub: [POST /api/v1/orders, "DELETE /api/v1/orders/:id", "PATCH /api/v1/orders/:id"]
  undefined: ["PUT /api/v1/orders/:id", "POST /api/v1/orders/:id/lost"]
  unmounted: [GET /forgotten]
  unverified: [GET /client, POST /client]

express in typescript:
  files:
    src/app.ts: |
      import express, { Express } from 'express'
      import { orders, makeUsers } from '@/routes'
      import { Carts } from './routes/carts.js'
      const app: Express = express()
      const table = [{ path: '/orders', router: orders }, { path: '/users', router: makeUsers() }]
      for (const { path, router } of table) app.use(path, router)
      app.use('/carts', new Carts().router)
    src/routes/index.ts: |
      export { default as orders } from './orders'
      export * from './users'
    src/routes/orders.ts: |
      import { Router } from 'express'
      export default Router().get('/', (req, res) => res.json(all())).post('/', (q, r) => r.json(add(q)))
    src/routes/users.ts: |
      import * as express from 'express'
      export function makeUsers(): express.Router {
        const r = express.Router()
        r.get<Params>('/:id', (req, res) => res.json(find(req)))
        return r
      }
    src/routes/carts.ts: |
      import { Router } from 'express'
      export class Carts {
        public router = Router()
        constructor() {
          this.router.get('/', this.list.bind(this))
          this.router.post('/', this.add)
          this.router.put('/', this.gone)
        }
        list(req, res) { res.json(all()) }
        private add = (req, res) => {}
      }
  served: [GET /orders, POST /orders, "GET /users/:id", GET /carts]
  missing: [GET /users, "GET /orders/:id"]
  stub: [POST /carts]
  undefined: [PUT /carts]

a prefix from the environment:
  files:
    app.js: |
      const app = require('express')()
      const router = require('express').Router()
      router.get('/orders', (req, res) => res.json(all()))
      router.get('/:id', (req, res) => res.json(all()))
      app.use(process.env.BASE, router)
  unverified: [GET /any/thing/orders, "GET /users/:id"]
  missing: [GET /any/users]

a controller whose members are assigned later:
  files:
    app.js: |
      const app = require('express')()
      const orders = require('./orders')
      const addRouter = require('./add')
      const api = require('express').Router()
      app.get('/orders', orders.list)
      app.put('/orders', wrap(orders.lost))
      addRouter(api)
      app.use('/api', api)
    add.js: "module.exports = (r) => { r.get('/added', (req, res) => res.json(1)) }"
    orders.js: |
      const controller = {}
      controller.list = (req, res) => res.json(all())
      module.exports = controller
  served: [GET /orders, GET /api/added]
  undefined: [PUT /orders]

a TODO in an implemented handler:
  files:
    app.js: |
      app.post('/tasks', (req, res) => res.json(tasks.add({ status: 'TODO' })))
      app.get('/me', (req, res) => { res.json(req.user) /* TODO: hide the email */ })
      app.put('/me', (req, res) => { throw new Error('TODO') })
  served: [POST /tasks, GET /me]
  stub: [PUT /me]

a router without an application:
  files:
    orders.js: |
      import { Router } from 'express'
      export const router = Router()
      router.get('/orders', (req, res) => res.json(all()))
  served: [GET /orders]

fastify:
  files:
    app.js: |
      import Fastify from 'fastify'
      import orders from './orders.js'
      const app = Fastify({ logger: true })
      app.register(async (api) => { api.register(orders, { prefix: '/orders' }) }, { prefix: '/v1' })
      app.register(AutoLoad, { dir: join(__dirname, 'routes'), options: { prefix: '/auto' } })
    orders.js: |
      export default async function (f) {
        f.get('/', { schema }, async () => all())
        f.delete('/:id', { schema, handler: async () => {} })
        f.route({ method: ['PUT', 'PATCH'], url: '/:id', handler: async (request) => save(request) })
      }
    routes/users/_id/index.js: "module.exports = async (fastify) => { fastify.get('/', async () => find()) }"
  served: [GET /v1/orders, "PUT /v1/orders/:id", "PATCH /v1/orders/:id", "GET /auto/users/:id"]
  missing: [GET /orders, "GET /v1/orders/:id"]
  stub: ["DELETE /v1/orders/:id"]

nestjs:
  files:
    src/main.ts: |
      app.setGlobalPrefix('api', { exclude: [{ path: 'orders/up', method: RequestMethod.GET }] })
      app.enableVersioning({ type: VersioningType.URI, defaultVersion: '1' })
    src/orders.controller.ts: |
      @Controller({ path: 'orders' })
      @UseGuards(Guard)
      export class Orders {
        @Get()
        list() { return this.service.all() }
        @Version('2')
        @Get(':id')
        // the second version
        @HttpCode(200)
        find(@Param('id') id: string) { return this.service.find(id) }
        @Get('up')
        up() { return this.service.ping() }
        @Post()
        create() { throw new NotImplementedException() }
      }
  served: [GET /api/v1/orders, "GET /api/v2/orders/:id", GET /v1/orders/up]
  missing: [GET /orders, "GET /api/v1/orders/:id", PUT /api/v1/orders]
  stub: [POST /api/v1/orders]

next.js:
  files:
    src/app/(shop)/api/orders/[id]/route.ts: |
      export async function GET(request: Request) { return Response.json(await find(request)) }
      export const DELETE = withAuth(async () => new Response(null, { status: 501 }))
      async function PUT() { return save() }
      const handler = async (request) => save(request)
      export { handler as PATCH }
    app/api/vendor/route.ts: export const GET = () => Response.json(vendors())
    __tests__/app/api/fake/route.ts: export const GET = () => Response.json(fakes())
    dist/pages/api/built.js: export default (req, res) => res.json(all())
    pages/api/users/index.js: |
      export default function handler(req, res) {
        if (req.method !== 'POST') return res.status(405).end()
        res.json(add(req.body))
      }
  served: ["GET /api/orders/:id", "PATCH /api/orders/:id", POST /api/users, GET /api/vendor]
  missing: ["PUT /api/orders/:id", GET /api/orders, GET /api/users, GET /api/fake, GET /api/built]
  stub: ["DELETE /api/orders/:id"]

fastapi:
  files:
    app/__init__.py: ""
    app/config.py: |
      class Settings(BaseSettings):
          prefix: str = "/api"
      settings = Settings()
    app/main.py: |
      from fastapi import FastAPI
      from app.config import settings
      from .routers import orders
      import app.routers.users as users
      def create_app():
          app = FastAPI()
          app.include_router(orders.router, prefix=f"{settings.prefix}/v1")
          admin = FastAPI()
          admin.include_router(users.router)
          app.mount("/admin", admin)
          return app
    app/routers/orders.py: |
      from fastapi import APIRouter
      router = APIRouter(prefix="/orders")
      @router.get("")
      async def index(): return await db.all()
      @router.api_route(path="/{order_id:int}", methods=["PUT", "PATCH"])
      def update(order_id): return db.save(order_id)
      @router.post("/")
      def create():
          """Creates an order."""
      @router.delete("/{order_id}")
      def delete(order_id):
          raise NotImplementedError
      router.add_api_route("/added", index)
      router.add_api_route("/lost", lost)
    app/routers/users.py: |
      import fastapi
      router = fastapi.APIRouter()
      @router.get("/users")
      def users(): return db.all()
    app/routers/forgotten.py: |
      from fastapi import APIRouter
      router = APIRouter()
      @router.get("/forgotten")
      def forgotten(): return db.all()
  served: [GET /api/v1/orders, "PATCH /api/v1/orders/:id", GET /api/v1/orders/added, GET /admin/users]
  missing: [GET /orders, "GET /api/v1/orders/:id", GET /users]
  stub: [POST /api/v1/orders, "DELETE /api/v1/orders/:id"]
  undefined: [GET /api/v1/orders/lost]
  unmounted: [GET /forgotten]

routers included in a loop:
  files:
    main.py: |
      from fastapi import FastAPI
      import orders
      app = FastAPI()
      for module in [orders]:
          app.include_router(module.router, prefix="/api")
    orders.py: |
      from fastapi import APIRouter
      router = APIRouter(prefix="/orders")
      @router.get("/")
      def index(): return db.all()
  served: [GET /api/orders]
  missing: [GET /orders]

flask:
  files:
    shop/__init__.py: |
      from flask import Flask
      from shop.orders import bp
      from shop.users import bp as users, Profile
      app = Flask(__name__)
      app.register_blueprint(bp, url_prefix="/api/orders")
      app.register_blueprint(users)
      app.add_url_rule("/profile", view_func=Profile.as_view("profile"))
    shop/orders.py: |
      bp = Blueprint("orders", __name__, url_prefix="/replaced")
      @bp.route("/<int:id>", methods=("GET", "DELETE"))
      @login_required
      def order(id): return find(id)
      @bp.route("/")
      def index(): return find()
    shop/users.py: |
      bp = Blueprint("users", __name__, url_prefix="/users")
      @bp.post("/")
      def create(): return add()
      class Profile(MethodView):
          def get(self): return find()
          def put(self): pass
  served: ["DELETE /api/orders/:id", GET /api/orders, POST /users, GET /profile]
  missing: [POST /api/orders, POST /profile]
  unverified: [GET /replaced, GET /api/orders/replaced]
  stub: [PUT /profile]

django:
  files:
    site/urls.py: |
      urlpatterns = [path("api/", include("shop.urls"))]
    shop/__init__.py: ""
    shop/urls.py: |
      from . import views
      router = DefaultRouter()
      router.register(r"orders", views.Orders)
      extra = [path("ping/", views.ping)]
      urlpatterns = [
          path("", include(router.urls)),
          path("extra/", include(extra)),
          re_path(r"^users/(?P<pk>[0-9]+)/?$", views.User.as_view()),
          path("carts/<int:pk>/", views.Cart.as_view()),
          path("lost/", views.lost),
      ]
    shop/views.py: |
      class Orders(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
          @action(detail=True, methods=["post"], url_path="pay-back")
          def refund(self, request, pk): return refund(pk)
      class User(generics.RetrieveDestroyAPIView):
          def destroy(self, request, pk): raise NotImplementedError
      class Cart(View):
          def post(self, request, pk): return add(pk)
      @require_GET
      def ping(request): return HttpResponse("ok")
  served:
    - GET /api/orders
    - POST /api/orders
    - GET /api/orders/:id
    - POST /api/orders/:id/pay-back
    - GET /api/users/:id
    - POST /api/carts/:id
    - GET /api/extra/ping
  missing: ["DELETE /api/orders/:id", "PUT /api/users/:id", "GET /api/carts/:id", POST /api/extra/ping, GET /api/ping]
  stub: ["DELETE /api/users/:id"]
  undefined: [GET /api/lost]

gin:
  files:
    cmd/main.go: |
      package main
      import ("github.com/gin-gonic/gin"; "example.com/shop/internal/orders")
      const base = "/api"
      func main() {
          r := gin.Default()
          v1 := r.Group(base + "/v1").Use(auth())
          handler := orders.NewHandler()
          handler.Register(v1.Group("/orders"))
          r.Handle("GET", "/up", func(c *gin.Context) { c.String(200, "ok") })
      }
    internal/orders/routes.go: |
      package orders
      import "github.com/gin-gonic/gin"
      func (h *Handler) Register(g *gin.RouterGroup) {
          g.GET("", h.List)
          g.POST("", h.Create)
          g.GET("/:id", auth(), find)
          g.PUT("/:id", lost)
          g.Handle(http.MethodPatch, "/:id", find)
          g.GET("open", h.List)
      }
    internal/orders/handler.go: |
      package orders
      func NewHandler() *Handler { return &Handler{} }
      func (h *Handler) List(c *gin.Context) { c.JSON(200, h.all()) }
      func (h *Handler) Create(c *gin.Context) { c.Status(http.StatusNotImplemented) }
      func (s *Store) Create(o Order) { s.save(o) }
      func find(c *gin.Context) { c.JSON(200, db.Find(c.Param("id"))) }
  served: [GET /api/v1/orders, "GET /api/v1/orders/:id", "PATCH /api/v1/orders/:id", GET /api/v1/orders/open, GET /up]
  missing: [GET /orders, POST /up, "DELETE /api/v1/orders/:id"]
  stub: [POST /api/v1/orders]
  undefined: ["PUT /api/v1/orders/:id"]

net/http:
  files:
    main.go: |
      package main
      import "net/http"
      func main() {
          api := http.NewServeMux()
          api.HandleFunc("GET /orders/{id}", find)
          api.Handle("POST /orders", logged(http.HandlerFunc(create)))
          http.Handle("/api/", http.StripPrefix("/api", api))
          http.HandleFunc("/users/", users)
          http.Get("http://localhost/client")
      }
      func find(w http.ResponseWriter, r *http.Request) { write(w, r.PathValue("id")) }
      func create(w http.ResponseWriter, r *http.Request) { panic("not implemented") }
      func users(w http.ResponseWriter, r *http.Request) {
          switch r.Method {
          case http.MethodGet: list(w)
          default: w.WriteHeader(http.StatusMethodNotAllowed)
          }
      }
  served: ["GET /api/orders/:id", GET /users, "GET /users/:id"]
  missing: ["GET /orders/:id", "PUT /api/orders/:id", POST /users, GET /api, GET /client]
  stub: [POST /api/orders]

chi and gorilla:
  files:
    main.go: |
      package main
      func main() {
          r := chi.NewRouter()
          r.Route("/orders", func(r chi.Router) { r.With(auth).Get("/{id}", find) })
          r.Mount("/admin", admin())
          api := mux.NewRouter().PathPrefix("/v2").Subrouter()
          api.HandleFunc("/orders", find).Methods(http.MethodPost)
      }
      func admin() http.Handler { r := chi.NewRouter(); r.Get("/users", find); return r }
      func find(w http.ResponseWriter, r *http.Request) { write(w, r) }
  served: ["GET /orders/:id", GET /admin/users, POST /v2/orders]
  missing: [GET /users, GET /v2/orders]

spring:
  files:
    src/main/resources/application.properties: server.servlet.context-path=/shop
    src/main/java/Paths.java: 'class Paths { static final String API = "/api"; }'
    src/main/java/Orders.java: |
      @RestController
      @RequestMapping(Paths.API + "/orders")
      public class Orders implements Refunds {
          @GetMapping
          public List<Order> list() { return service.all(); }
          @RequestMapping(value = {"/{id:[0-9]{1,9}}", "/by-id/{id}"}, method = RequestMethod.PUT)
          public Order save(@PathVariable long id) { return service.save(id); }
          @PostMapping(path = "/", produces = "application/json")
          public Order create() { throw new UnsupportedOperationException(); }
      }
    src/main/java/Users.java: '@RestController class Users implements UsersApi { public User me() { return find(); } }'
    src/main/java/UsersApi.java: 'interface UsersApi { @GetMapping("/me") User me(); }'
    src/main/java/Bank.java: '@FeignClient("bank") interface Bank { @GetMapping("/client") String call(); }'
  served: [GET /api/orders, GET /shop/api/orders, "PUT /api/orders/:id", "PUT /api/orders/by-id/:id", GET /me]
  missing: [GET /orders, "GET /api/orders/:id"]
  unverified: [GET /client]
  stub: [POST /api/orders]

circular definitions:
  files:
    a.js: |
      import { Router } from 'express'
      import { b, c } from './b'
      export { c } from './b'
      export * from './b'
      export const a = Router()
      const x = y + y, y = x + x
      a.use('/b', b).use(x, c)
      a.get('/here', (req, res) => res.json(x))
    b.js: |
      import { Router } from 'express'
      import { a } from './a'
      export { c } from './a'
      export * from './a'
      export const b = Router().use('/a', a)
  missing: [GET /elsewhere]
computed paths:
  files:
    app.js: |
      const app = express(), orders = express.Router();
      orders.get("/items", (req, res) => res.json(all()));
      orders.delete("/:id", (req, res) => res.json(remove()));
      app.use(process.env.ORDERS, orders);
      app.get("/cart/items", (req, res) => {});
      app.get("/wishes/items", (req, res) => res.json(all()));
      app.put(`/v${version()}/users`, (req, res) => res.json(save()));
  served: [GET /wishes/items]
  stub: [GET /cart/items]
  unverified: [GET /orders/items, "DELETE /orders/:id", PUT /v2/users]
  missing: [POST /orders/refunds, PUT /v2/accounts]
