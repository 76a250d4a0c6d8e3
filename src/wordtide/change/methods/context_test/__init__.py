"""The context test: do the words around a word differ more between slices than within them?"""
