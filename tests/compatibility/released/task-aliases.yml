goal: Add a reduced rate
scope: Ignored where `goal` is given
boundaries: {in_scope: shop/, out_of_scope: billing/}
