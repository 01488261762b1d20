resource "shared_certificate_validation" "transient" {
  certificate_arn = var.certificate_arn
  record_lifetime = "until_issued"
}
