select *
from {{ ref('typed_orders') }}
where failure_reason is not null
