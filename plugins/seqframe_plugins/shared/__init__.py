"""What several families of plugins need. Otherwise they are independent."""
