import {
  to = shared_validation_record.www
  id = "Z0123456789ABCDEFGHIJ__3f2a.example.com_CNAME"
}

resource "shared_validation_record" "www" {
  name  = "_3f2a.example.com"
  value = "_9c1b.acm-validations.aws"
}
