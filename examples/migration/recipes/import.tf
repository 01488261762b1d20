removed {
  from = aws_route53_record.web

  lifecycle {
    destroy = false
  }
}

import {
  for_each = { for o in aws_acm_certificate.web.domain_validation_options : o.domain_name => o }

  to = shared_validation_record.web[each.key]
  id = "${var.zone_id}/${each.value.resource_record_name}"
}

resource "shared_validation_record" "web" {
  for_each = { for o in aws_acm_certificate.web.domain_validation_options : o.domain_name => o }

  zone_id         = var.zone_id
  name            = each.value.resource_record_name
  value           = each.value.resource_record_value
  certificate_arn = aws_acm_certificate.web.arn

  lifecycle {
    create_before_destroy = true
  }
}
