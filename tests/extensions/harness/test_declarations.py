import pytest

from tests.support.declared import check_declarations, get_gaps

ORDERS = {
    "prisma": {
        "db/schema.prisma": """
            model Order {
              id Int @id
              unitPrice Json @default("{}") // note String
              @@map("orders")
            }"""
    },
    "interface": {
        "base.ts": "export interface Row { id: string }",
        "order.ts": """
            import { Row } from './base'
            export interface IOrder extends Row { unitPrice?: number /* note: string */ }""",
    },
    "type": {"order.ts": "type Row = { id: string }\ntype Order = Row & { unitPrice: number }"},
    "class": {
        "order.entity.ts": """
            @Entity() export class OrderEntity {
              @Column() unitPrice: number
              constructor(public readonly id: string, note: string) { const local = note }
            }"""
    },
    "constructor": {
        "order.js": "class Order { constructor(p) { this.id = 1; this.unitPrice = p } }"
    },
    "mongoose": {
        "order.js": """
            const shape = new mongoose.Schema({ unitPrice: { type: Number, note: 1 } })
            module.exports = mongoose.model('Order', shape)"""
    },
    "sequelize": {
        "order.js": "class Order extends Model {}\nOrder.init({ unitPrice: INT }, { db })"
    },
    "zod": {"order.ts": "export const orderSchema = z.object({ id: z.string(), unitPrice })"},
    "pydantic": {
        "app/base.py": "class Row(BaseModel):\n    id: int",
        "app/order.py": """
            from app.base import Row
            class Order(Row, table=True):
                unit_price: int
                class Config:
                    note = 1
                def describe(self, note):
                    note = 2""",
    },
    "django": {"models.py": "class Order(models.Model):\n    unit_price = models.IntegerField()"},
    "go": {
        "order.go": """
            package shop
            type Order struct {
                gorm.Model
                Price int `json:"unit_price"`
            }"""
    },
    "java": {
        "Row.java": "abstract class Row { private long id; }",
        "Order.java": "class Order extends Row { int count, unitPrice; void set(String note) {} }",
    },
    "record": {"Order.java": "public record Order(long id, int unitPrice) {}"},
    "rust": {"order.rs": "pub struct Order { pub id: u64, unit_price: u32 }"},
}


@pytest.mark.parametrize("files", ORDERS.values(), ids=ORDERS)
def test_a_model_needs_each_of_its_fields(project, files):
    result = check_declarations(project, files, models={"Order": "id unitPrice note"})

    assert get_gaps(result) == {"Order": "lacks `note`"}


def test_ignores_models_in_comments_and_tests(project):
    files = {
        "models.py": """
            # class Invoice: id: int
            class OrderItem:
                id: int
            class Refund(BaseModel):
                pass""",
        "tests/fakes.py": "class Order:\n    id: int",
    }
    models = {"Order": "id", "order_item": "id", "Invoice": "id", "Refund": ""}

    result = check_declarations(project, files, models=models)

    assert get_gaps(result) == {
        "Order": "is missing",
        "Invoice": "is missing",
        "Refund": "is a stub",
    }
    assert result["harness"]["coverage"] == 25


def test_finds_components(project):
    files = {
        "ui/all.tsx": """
            export const Cart = memo(({ items }) => <ul>{items}</ul>)
            export function Total() { return null }
            export const Badge = () => <div>TODO</div>
            const Price = 3""",
        "ui/order-list/index.jsx": "export default ({ orders }) => <ol>{orders}</ol>",
        "ui/OrderForm.vue": "<template><form /></template>",
        "ui/Empty.vue": "<template>\n<!-- later -->\n</template>",
        "ui/pay.component.ts": "@Component({}) export class PayComponent { amount = 0 }",
    }
    names = ["Cart", "Total", "Badge", "Price", "OrderList", "OrderForm", "Empty", "Pay"]

    result = check_declarations(project, files, components=names)

    assert get_gaps(result) == {
        "Total": "is a stub",
        "Badge": "is a stub",
        "Empty": "is a stub",
        "Price": "is missing",
    }


def test_finds_files(project):
    files = {
        "app/[id]/page.tsx": "export default () => <p>Hello</p>",
        "pkg/__init__.py": "",
        "pkg/later.py": "def pay():\n    raise NotImplementedError\n",
        "pkg/empty.py": "# Nothing yet.\n",
        "migrations/001.sql": "create table orders (id int);",
    }
    declared = [*files, "./migrations/", "migrations/*.sql", "pkg/gone.py"]

    result = project.start(files).check("--no-run", task={"task_goal": "Pay", "files": declared})

    assert get_gaps(result) == {
        "pkg/later.py": "is a stub",
        "pkg/empty.py": "is a stub",
        "pkg/gone.py": "is missing",
    }
    assert result["harness"]["coverage"] == 62.5


def test_a_hash_starts_a_comment_only_in_some_languages(project):
    files = {
        "limits.h": "#pragma once\n#define MAX_ITEMS 3\n",
        "app.css": "#app { color: red }\n",
        "later.h": "// Nothing yet.\n",
        "later.sh": "#!/bin/sh\n#TODO\n",
    }

    result = project.start(files).check("--no-run", task={"task_goal": "Pay", "files": [*files]})

    assert get_gaps(result) == {"later.h": "is a stub", "later.sh": "is a stub"}


def test_declaration_in_code_that_is_not_understood_is_not_called_missing(project):
    files = {
        "routes.rb": 'get "/orders/:id" do\nend\n# get "/refunds"\n',
        "Order.swift": "struct Order { let id: Int }\n",
        "tests/test_a.py": 'get("/carts")\nRefund = 1\n',
    }
    endpoints = ["GET /api/orders/{id}", "GET /orders", "GET /refunds", "GET /carts"]

    gaps = get_gaps(check_declarations(project, files, endpoints, {"Order": "id", "Refund": "id"}))

    assert gaps == {
        **dict.fromkeys([*endpoints[1:], "Refund"], "is missing"),
        **dict.fromkeys([endpoints[0], "Order"], "could not be verified"),
    }
